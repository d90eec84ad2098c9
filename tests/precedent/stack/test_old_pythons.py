import re

from tests.live import ROOT

SOURCES = ["accounts", "client", "foundation", "incidents", "memory", "precedent"]
POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, as in Debian 12, matches `(?:a|b)*+` wrongly. Write `(?>(?:a|b)*)`."""
    assert not [
        path
        for source in SOURCES
        for path in (ROOT / source).rglob("*.py")
        if POSSESSIVE_GROUP.search(path.read_text(encoding="utf-8"))
    ]
