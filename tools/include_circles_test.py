from pathlib import Path

import pytest
from include_circles import unexplained_circles


@pytest.mark.parametrize("comment, allowed", [
    ("", False),
    ("/* Circle of includes: b.h needs a type. */", False),
    ("/* b.h and c.h */", False),
    ("/* Circle of includes: b.h and\n * c.h need a type. */", True),
])
def test_a_circle_needs_a_comment_that_names_all_of_it(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, comment: str, allowed: bool
) -> None:
    monkeypatch.chdir(tmp_path)
    texts = {"a.h": comment, "a.c": '#include "a.h"\n#include "b.h"', "b.h": '#include "c.h"', "c.h": "",
             "c.c": '#include "a.h"', "user.c": '#include "a.h"', "leaf.c": '#include "leaf.h"', "leaf.h": ""}
    for name, text in texts.items():
        Path(name).write_text(text)
    circle = [Path("a.h"), Path("b.h"), Path("c.h")]
    assert unexplained_circles([Path(name) for name in texts]) == ([] if allowed else [circle])
