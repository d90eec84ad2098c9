import pytest

from memory.search.ranking.languages import language_of
from tests.callers import drain

# An incident, the same problem in other words, and another problem.
TOLD = {
    "de": (
        "Die Festplatte des Datenbankservers war voll, deshalb schlugen alle Bestellungen fehl.",
        "Bestellungen schlagen fehl, kein Speicherplatz mehr auf der Datenbank",
        "Der Drucker im Büro zieht kein Papier mehr ein",
    ),
    "es": (
        "El disco del servidor de base de datos se llenó y todos los pedidos fallaban.",
        "los pedidos fallan porque no queda espacio en el disco de la base de datos",
        "la impresora de la oficina no coge el papel",
    ),
    "ja": (
        "データベースサーバーのディスクが満杯になり、すべての注文が失敗した。",
        "データベースのディスク容量が足りず注文が失敗する",
        "オフィスのプリンターが紙詰まりする",
    ),
    "zh": (
        "数据库服务器的磁盘已满，导致所有订单失败。",
        "数据库磁盘空间不足，订单提交失败",
        "办公室的打印机总是卡纸",
    ),
}
ENGLISH = "The database server's disk filled up, so every order failed."
OTHER = "The TLS certificate of the mail relay expired overnight."


@pytest.mark.parametrize("language", TOLD)
def test_a_text_is_known_by_its_language(language):
    assert [language_of(text) for text in TOLD[language]] == [language] * 3


@pytest.mark.parametrize(
    "text", ["eu-de-1 die pods OOMKilled", "ECONNRESET", "los angeles cache is slow", ENGLISH]
)
def test_names_and_errors_do_not_make_a_text_foreign(text):
    assert language_of(text) == "en"


@pytest.mark.parametrize("in_english", [False, True])
@pytest.mark.parametrize("language", TOLD)
def test_a_query_is_answered_or_not_whatever_the_notes_language(api, language, in_english):
    note, same, other = TOLD[language]
    fact = api.add(ENGLISH if in_english else note)
    api.add(OTHER)
    drain("embed")
    best = api.search(same)["results"][0]
    assert best["id"] == fact["id"] and not best["weak"]
    assert api.search(other)["recommendation"] == "no_match"


def test_words_are_stemmed_as_their_language_does_it(api):
    api.add("Die Verbindungen zu den Warteschlangen wurden nach dem Neustart nicht geöffnet")
    hit = api.search("keine Verbindung zur Warteschlange")["results"][0]
    assert {"Verbindung", "Warteschlange"} <= set(hit["matched_words"])
