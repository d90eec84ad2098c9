"""Bytes to text, for the client and the importer alike."""

from collections.abc import Sequence

# For files that a program wrote as Unicode. A torn character must not suggest a code page.
UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


def encoding_of(data: bytes, among: Sequence[str] | None = None) -> str:
    import chardet  # only when needed: loading it takes longer than most commands do

    guess = chardet.detect(
        data,
        # With the old Mac and DOS code pages in the running, it misreads more files of Windows.
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        include_encodings=among,
        no_match_encoding="utf-8",
    )
    # It names none for a coloured log, or for a note that starts with "BM25" like a bitmap.
    return guess["encoding"] or "utf-8"


def as_text(data: bytes) -> str:
    return data.decode(encoding_of(data), "replace")
