import io
import struct
import zipfile

import pytest

from incidents.imports.readers.limits import MB, Limits
from incidents.imports.readers.sandbox import read_in_sandbox
from tests.incidents.imports import samples
from tests.incidents.imports.samples import MARKDOWN, as_zip, events


def failure(content, name="upload", **limits):
    last = events(content, name, **limits)[-1]
    return last.get("refused") or last["end"].get("error")


def test_size_limits_from_both_sides():
    size = len(MARKDOWN.encode())
    assert not failure(MARKDOWN, document_bytes=size)
    assert "the limit is" in failure(MARKDOWN, document_bytes=size - 1)
    archive = as_zip({"a.md": MARKDOWN, "b.md": MARKDOWN})
    assert not failure(archive, archive_bytes=2 * size, files=2)
    assert "Unpacked" in failure(archive, archive_bytes=2 * size - 1)
    assert "more than 1 files" in failure(archive, files=1)
    table = samples.as_csv(samples.SHEET)
    assert not failure(table, rows=2, document_bytes=10)
    assert "more than 1 rows" in failure(table, rows=1)


def test_json_depth_from_both_sides():
    def nested(depth):
        return '{"title": "Deep", "a": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"

    assert not failure(nested(32))
    assert "32 levels" in failure(nested(33))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", "[" * 500_000),
        ("a.jsonl", '{"title": "a"}\n' + '{"a":' * 100_000),
        ("a.html", "<html>" + "<div>" * 100_000 + "lost"),
        ("a.md", "# T\n" + ">" * 100_000 + " lost"),
        ("a.md", "".join(f"{'  ' * n}- lost\n" for n in range(300))),
    ],
    ids=lambda value: value[:8],
)
def test_deep_nesting_is_refused_and_not_cut_short(name, content):
    assert "nested" in failure(content, name)


def test_zips_within_zips_share_one_allowance():
    inner = as_zip({"a.md": MARKDOWN + " " * 5000})
    assert not failure(as_zip({"a.zip": inner}), archive_bytes=8000)
    assert "Unpacked" in failure(as_zip({"a.zip": inner, "b.zip": inner}), archive_bytes=8000)
    for _ in range(3):
        inner = as_zip({"a.zip": inner})
    assert "nested" in failure(inner)


def test_a_workbook_is_held_to_the_limit_unpacked():
    book = samples.as_xlsx(Log=[["Title"], *[["x" * 1000 + str(n)] for n in range(200)]])
    assert "Unpacked" in failure(book, archive_bytes=len(book) * 3)


def test_unbounded_compression_is_not_attempted():
    assert "Deflate" in failure(as_zip({"a.md": MARKDOWN}, zipfile.ZIP_BZIP2))


def sandboxed(*contents, **limits):
    uploads = [(f"{place}.md", io.BytesIO(content)) for place, content in enumerate(contents)]
    return [e["end"].get("error") for e in read_in_sandbox(uploads, Limits(**limits)) if "end" in e]


def test_a_zip_that_lies_about_its_size_is_not_inflated():
    bomb = as_zip({"a.md": bytes(150 * MB)})
    lying = bomb.replace(struct.pack("<I", 150 * MB), struct.pack("<I", 100))
    assert sandboxed(lying, memory_bytes=120 * MB) == ["It is damaged within the zip."]


def test_a_file_that_exhausts_the_memory_cap_does_not_stop_the_next():
    greedy = b"[" + b"{}," * (4 * MB) + b"{}]"
    first, second = sandboxed(greedy, MARKDOWN.encode(), memory_bytes=150 * MB)
    assert ("memory" in first, second) == (True, None)
