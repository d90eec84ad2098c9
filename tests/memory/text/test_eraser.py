import pytest

from memory.text.eraser import Eraser

ID = "3f2b8c1e-7a4d-4e69-9c05-ada8e6b2a7f4"


@pytest.mark.parametrize(
    ("text", "written"),
    [
        *(
            ("Acme Corp", written)
            for written in (
                *(
                    "ACME  corp",
                    "Acme\r\n> Corp",
                    "Acme\u00a0Corp",
                    "Ａｃｍｅ Corp",
                    "Ac\u200bme Corp",
                ),
                *("acme-corp", "acme_corp", "acme.corp", "acmecorp", "AcmeCorp", "acme+corp"),
                *("Acme%20Corp", r"Acme\nCorp", "Acme&nbsp;Corp", "Acme</b> Corp", "Acme** Corp"),
            )
        ),
        *(
            ("Zoë Straße", written)
            for written in ("Zoe\u0308 STRASSE", r"Zo\u00eb Stra\u00dfe", "Zo%C3%AB+Stra%C3%9Fe")
        ),
        ("René", "Rene\u0301"),
        ("O'Brien & Sons", "O’Brien &amp; Sons"),
        ("jo@acme.example", "jo%40acme.example"),
        ("$3cret(pw)!", "$3cret(pw)!"),
        ("10.0.0.1", "10-0-0-1"),
        ("Иван Петров", "ИВАН ПЕТРОВ"),
        (ID, ID),
    ],
)
def test_a_text_is_found_as_it_may_be_written(text, written):
    assert Eraser([text]).erase(f"é, {written}, twice: {written}") == "é, [erased], twice: [erased]"


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("Ann", "Ann's planning, Anna and Annual", "[erased]'s planning, Anna and Annual"),
        ("Acme", "AcmeDown on acme01_db, ACME™", "[erased]Down on [erased]01_db, [erased]™"),
        ("Nancy", r"C:\nancy and line\nNancy", r"C:\[erased] and line\n[erased]"),
        ("王伟", "客户王伟无法登录", "客户[erased]无法登录"),
        ("김미", "김미가 김민", "[erased]가 김민"),
        ("Acme Corp", "It was Acme. Corp is next", None),
        ("10.0.0.1", "100.0.1 10.0.0.12 110.0.0.1", None),
        ("Ada", f"{ID} in ada9f3c", None),
        ("erased", "[erased] [erased-0a1b2c3d]", None),
    ],
)
def test_only_whole_words_go(text, before, after):
    assert Eraser([text]).erase(before) == (after or before)
