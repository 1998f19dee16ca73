"""Files that are derived from the code. `HARNESS_REGENERATE=1 pytest` writes them afresh."""

import os
import re


def assert_current(path, text):
    if os.environ.get("HARNESS_REGENERATE"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    assert path.read_bytes().decode() == text, f"{path} is stale; rerun with HARNESS_REGENERATE=1"


def assert_section_current(path, name, text):
    """The part of a page between `<!-- begin NAME -->` and `<!-- end NAME -->`."""
    pattern = rf"(?s)(?<=<!-- begin {name} -->\n).*?(?=<!-- end {name} -->)"
    page, count = re.subn(pattern, lambda _: text, path.read_text("utf-8"))
    assert count == 1, f"{path} must have one section {name!r}"
    assert_current(path, page)
