from foundation.schema import Input
from tests.callers import drain
from tests.databases import everything_stored
from tests.incidents.alerts import senders
from tests.incidents.imports import samples

KEY_ID = "AKIA" + "QZ7X" * 4
PERSON = "Ring +44 20 7946 0958 or write to jo.bloggs@example.org"


def test_a_new_input_is_redacted_without_being_asked():
    class Note(Input):
        UNREDACTED = ("password",)

        lines: list[str]
        password: str

    note = Note(lines=[f"key {KEY_ID}"], password=KEY_ID)
    assert (note.lines, note.password) == (["key [REDACTED]"], KEY_ID)


def test_a_topic_is_redacted_before_it_is_lower_cased(api):
    reply = api.post("/add", {"text": "A note", "topics": [KEY_ID]})
    assert reply["redacted"] and not everything_stored(KEY_ID)


def test_personal_details_are_a_projects_choice(api, admin, outsider):
    admin.patch("/api/v1/project/", {"masks": ["email_address", "phone_number"]})
    reply = api.post("/add", {"text": PERSON, "user_id": "ana@example.com"})
    api.recall(PERSON)
    samples.upload(api, {"a.csv": f"Title,Fix\nBounces,{PERSON}\n"}, preview=True)
    senders.Source(admin).send(senders.alert(summary=PERSON))
    drain("alert", "import")

    assert set(reply["redacted"]) == {"email_address", "phone_number"}
    assert not everything_stored("bloggs") and not everything_stored("7946 0958")
    assert api.get("/list", user_id="ana@example.com")["count"] == 1
    api.delete("/delete", topics="jo.bloggs@example.org", status=400)
    admin.post("/api/v1/invitations/", {"email": "new@example.com"})
    assert outsider.add(PERSON)["memory"] == PERSON
