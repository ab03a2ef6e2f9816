// The body of a function that browser.py runs in a page. It returns what a reader could not see or read.
const [width, scheme] = arguments;
const faults = [];
const shown = (query, root = document) => [...root.querySelectorAll(query)].filter(e => e.getBoundingClientRect().width);
const brightness = colour => colour.match(/[\d.]+/g).slice(0, 3).reduce((sum, part) => sum + part / 765, 0);

const style = getComputedStyle(document.body);
const paper = brightness(style.backgroundColor);
if ((paper < 0.5) !== (scheme === "dark") || Math.abs(paper - brightness(style.color)) < 0.6)
    faults.push(`colours: ${style.color} on ${style.backgroundColor}`);
if (document.documentElement.scrollWidth > width)
    faults.push(`too wide: ${document.documentElement.scrollWidth}`);
for (const element of shown("body *:not(svg, svg *)")) {
    if (element.scrollWidth > element.clientWidth + 1)
        faults.push(`clipped: ${element.textContent.slice(0, 80)}`);
}

for (const svg of shown("svg")) {
    const frame = svg.getBoundingClientRect();
    const texts = shown("text", svg).map(text => [text.textContent, text.getBoundingClientRect()]);

    for (const element of shown("text, circle, polygon, rect, path", svg)) {
        const box = element.getBoundingClientRect();

        if (box.left < frame.left - 1 || box.right > frame.right + 1 || box.top < frame.top - 1 || box.bottom > frame.bottom + 1)
            faults.push(`outside its plot: ${element.outerHTML.slice(0, 120)}`);
    }
    texts.forEach(([text, a], i) => {
        if (a.height < 10)
            faults.push(`too small: ${text}`);
        for (const [other, b] of texts.slice(i + 1)) {
            if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3)
                faults.push(`overlap: ${text} and ${other}`);
        }
    });
}
return faults;
