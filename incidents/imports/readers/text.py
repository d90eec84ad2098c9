"""Bytes to text, for files as Windows, macOS and spreadsheets save them."""

import codecs
import io
import re
import unicodedata

from incidents.imports.readers.limits import MB, Unreadable
from precedent_client.terminal import uncoloured

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARED = re.compile(rb"<meta[^<>]{0,200}?charset=[\"']?([\w-]{3,20})", re.IGNORECASE)
_CONTROLS = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f\u200b\ufeff\ud800-\udfff\ufffe\uffff]")
_LINE_ENDS = re.compile("\r\n?|[\x0c\x85\u2028\u2029]")
_FOREIGN = ["cp1251", "cp1253", "cp932", "gb18030", "big5", "cp949", "euc_jp", "koi8_r"]


def open_text(data: bytes) -> io.TextIOWrapper:
    """The file as a stream of text, line ends untouched."""
    return io.TextIOWrapper(io.BytesIO(data), _encoding(data), errors="replace", newline="")


def tidy(text: str) -> str:
    """One spelling for line ends, spaces and accents, and nothing that PostgreSQL refuses."""
    text = _CONTROLS.sub("", _LINE_ENDS.sub("\n", uncoloured(text)))
    return unicodedata.normalize("NFC", text.replace("\xa0", " ").replace("\u202f", " "))


def _encoding(data: bytes) -> str:
    for mark, name in _MARKS:
        if data.startswith(mark):
            return name
    head = data[:4096]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) < len(head) / 40:
        return "utf-16-le" if odd > even else "utf-16-be"
    if len(re.findall(rb"[\x00-\x08\x0e-\x19]", head)) > max(2, len(head) / 100):
        raise Unreadable(
            "This is not text, a Word or Excel file, a PDF or a zip, so it cannot be imported."
        )
    if _is_utf8(data):
        return "utf-8"
    return _declared(head) or _legacy(data[:MB])


def _is_utf8(data: bytes) -> bool:
    """True also for UTF-8 with a few stray bytes, as pasted logs leave."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    broken = wide = 0
    for start in range(0, len(data), MB):
        text = decoder.decode(data[start : start + MB], final=start + MB >= len(data))
        broken += text.count("\ufffd")
        wide += len(text) - len(text.encode("ascii", "ignore"))
    return broken * 4 <= wide


def _declared(head: bytes) -> str | None:
    if found := _DECLARED.search(head):
        name = found[1].decode().lower()
        try:
            b"a".decode(name)
        except (LookupError, UnicodeError):
            return None
        if not name.startswith("utf"):
            return "cp1252" if codecs.lookup(name).name in ("iso8859-1", "ascii") else name
    return None


def _legacy(sample: bytes) -> str:
    """Accents stand alone among Latin letters; other scripts come in runs of high bytes."""
    high = re.findall(rb"[\x80-\xff]+", sample)
    if sum(len(run) for run in high if len(run) > 2) * 2 < sum(map(len, high)):
        # Lower-case accented letters lie in 0xE0-0xFF on Windows and 0x87-0x9F on a Mac.
        windows = len(re.findall(rb"[\xe0-\xff\x91-\x94\x96\x97\x80\x85]", sample))
        mac = len(re.findall(rb"[a-z][\x87-\x90\x98-\x9f]", sample))
        return "mac_roman" if mac > windows else "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=_FOREIGN).best()
    return best.encoding if best else "cp1252"
