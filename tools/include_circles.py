"""Usage: include_circles.py FILE...

Fails if the C files include one another in a circle. NAME.c and NAME.h count as one module. A circle is allowed if
a comment in one of its headers starts with "Circle of includes:", and names each of its other headers.
"""
import re
import sys
from pathlib import Path

Graph = dict[Path, set[Path]]


def read_graph(files: list[Path]) -> Graph:
    """From each module's header, which need not exist, to the headers that the module includes."""
    graph: Graph = {}
    for file in files:
        included = re.findall(r'^#include "(.*)"', file.read_text(), re.MULTILINE)
        header = file.with_suffix(".h")
        graph.setdefault(header, set()).update(set(map(Path, included)) - {header})
    return graph


def reachable(graph: Graph, start: Path) -> set[Path]:
    seen: set[Path] = set()
    pending = [start]
    while pending:
        new = graph.get(pending.pop(), set()) - seen
        seen |= new
        pending += new
    return seen


def is_explained(circle: frozenset[Path]) -> bool:
    return any(
        all(other.name in re.findall(r"\w+\.h", comment) for other in circle - {header})
        for header in circle
        for comment in re.findall(r"Circle of includes:(.*?)\*/", header.read_text(), re.DOTALL)
    )


def unexplained_circles(files: list[Path]) -> list[list[Path]]:
    graph = read_graph(files)
    reach = {module: reachable(graph, module) for module in graph}
    circles = {frozenset(other for other in reach[module] if module in reach.get(other, ())) for module in graph}
    return sorted(sorted(circle) for circle in circles if circle and not is_explained(circle))


if __name__ == "__main__":
    found = unexplained_circles([Path(name) for name in sys.argv[1:]])
    for headers in found:
        print("circle of includes:", *headers, file=sys.stderr)
    if found:
        sys.exit('Move what they share to a header of its own, or explain it in a comment: "Circle of includes: ..."')
