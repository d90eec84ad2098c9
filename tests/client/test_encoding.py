import pytest

from precedent_client.encoding import UNICODE, as_text, encoding_of


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Zürich is down; the café’s queue is full.", "cp1252"),
        ("Awaria bazy. Ponowne uruchomienie usługi płatności.", "cp1250"),
        ("База упала, перезапустили сервер.", "cp1251"),
        ("データベース障害、再起動した。", "cp932"),
        ("The queue is stuck.", "utf-16-le"),
        ("The queue is stuck.", "utf-32"),
        ("\x1b[31mERROR\x1b[0m café", "utf-8"),
        ("BM25 ranks the café last.", "utf-8"),
        pytest.param("plain " * 50_000 + "café", "utf-8", id="late accent"),
        ("", "utf-8"),
    ],
)
def test_text_is_read_as_it_was_saved(text, encoding):
    assert as_text(text.encode(encoding)) == text


def test_a_torn_character_does_not_turn_a_transcript_into_a_code_page():
    lines = '{"said": "Zürich → café"}\n'.encode()
    assert encoding_of(lines + lines[:12] + b"\n" + lines, UNICODE) == "utf-8"
