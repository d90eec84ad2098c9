"""What an agent asked and was told, and why it missed a fact."""

import json

from precedent_client import phrases
from precedent_client.display.layout import joined, labelled, local_time
from precedent_client.server import Json
from precedent_client.terminal import one_line, say

_PREVIEW = 200


def sessions(page: Json, number: int) -> None:
    for each in page["results"]:
        counts = f"searches {each['searches']}, writes {each['writes']}"
        about = joined(local_time(each["ended_at"]), each["actor_name"], counts)
        say((one_line(each["session_id"], _PREVIEW), "bold"), (f"  {about}", "dim"))
    _tally(page, number, "session")


def session(page: Json, number: int) -> None:
    for each in page["results"]:
        _step(each, _PREVIEW)
        say()
    _tally(page, number, "step")


def step(entry: Json) -> None:
    _step(entry, None)
    if entry["delivered_text"]:
        labelled("delivered", entry["delivered_text"])


def diagnosis(found: Json) -> None:
    heading = ": ".join(filter(None, [found["diagnosis"], found["hidden_by"]])).replace("_", " ")
    say((heading.capitalize(), "green" if found["diagnosis"] == "used" else "yellow"))
    labelled("why", found["explanation"])
    if found["memory_id"]:
        labelled("fact", found.get("memory") or "")
        labelled("", joined(found["memory_id"], _place(found)))
    for line in found["evidence"]:
        labelled("evidence", line)
    if found["recall_id"]:
        labelled("search", f"precedent trace {found['recall_id']}")
    if nearest := found.get("nearest"):
        say(("\nNearest facts. To ask about one, give its id to --missed.", "bold"))
        for fact in nearest:
            labelled(phrases.kind_name(fact["kind"]), one_line(fact["memory"], _PREVIEW))
            fate = "returned" if fact["returned"] else "" if fact["existed"] else "written later"
            state = "" if fact["state"] == "current" else fact["state"]
            labelled("", joined(fact["memory_id"], fact["incident"], state, fate))


def _step(entry: Json, preview: int | None) -> None:
    def shown(text: str) -> str:
        return text if preview is None else one_line(text, preview)

    about = joined(local_time(entry["at"]), entry["actor_name"], entry["recommendation"])
    say((entry["operation"], "bold"), (f"  {about} · {entry['id']}", "dim"))
    if entry["query"]:
        labelled("query", shown(entry["query"]))
    for name, value in entry["filters"].items():
        written = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        labelled("filter", shown(f"{name}: {written}"))
    # An older server lists none.
    for incident in entry.get("incidents", ()):
        labelled(incident["label"], shown(incident["title"]), "bold")
        if notes := joined(_place(incident), *_flags(incident, "weak", "withheld", "deleted")):
            labelled("", notes)
    for fact in entry["facts"]:
        labelled(phrases.kind_name(fact["kind"]), shown(fact["memory"]))
        marks = [fact["incident"], _place(fact), *_flags(fact, "withheld"), *fact["feedback"]]
        labelled("", joined(fact["memory_id"], *marks))
    if len(entry["facts"]) < len(entry["memory_ids"]):
        labelled("", f"{len(entry['facts'])} of {len(entry['memory_ids'])} facts are shown.")


def _place(item: Json) -> str:
    return f"rank {item['rank']}, score {item['score']:.2f}" if item["rank"] else ""


def _flags(item: Json, *names: str) -> list[str]:
    return [name for name in names if item[name]]


def _tally(page: Json, number: int, noun: str) -> None:
    more = f" More: --page {number + 1}" if page["next"] else ""
    say((f"{len(page['results'])} of {phrases.counted(page['count'], noun)}.{more}", "dim"))
