"""The three steps of a closeout, asked at a terminal."""

from precedent_client import phrases
from precedent_client.display.layout import fact_lines, incident_heading
from precedent_client.errors import CommandError
from precedent_client.precedents import whole_incident
from precedent_client.server import Json, Server
from precedent_client.terminal import say, warn

_QUESTIONS = {
    "root_causes": "Root cause",
    "fixes": "Fix",
    "warning_signs": "Warning sign for next time",
}
_ANY_FACT = {
    "t": ("confirm", "still [t]rue"),
    "c": ("correct", "[c]orrect"),
    "r": ("retire", "[r]etire"),
}
_A_FIX = {"w": ("worked_again", "[w]orked again"), "f": ("failed", "[f]ailed"), **_ANY_FACT}
_PREVIEW = 300


def close_out(server: Server, given: Json) -> Json:
    closeout = dict(given)
    try:
        _what_is_known(server, closeout)
        _new_lessons(closeout)
        _what_it_touched(server, closeout)
        return dict(server.post("/api/v1/closeouts/", closeout))
    except (CommandError, EOFError, KeyboardInterrupt) as error:
        warn("\nNothing was saved. What you typed:")
        for name, value in closeout.items():
            if name not in given and isinstance(value, str):
                warn(f"  {phrases.kind_name(name)}: {value}")
        raise (KeyboardInterrupt() if isinstance(error, EOFError) else error) from None


def _ask(closeout: Json, field: str, question: str) -> None:
    if field not in closeout and (answer := input(f"{question}: ").strip()):
        closeout[field] = answer


def _what_is_known(server: Server, closeout: Json) -> None:
    if "incident" not in closeout:
        while "title" not in closeout:
            _ask(closeout, "title", "What happened, in a line")
        _ask(closeout, "service", "Service")
        _ask(closeout, "symptoms", "Symptom or exact error")
    preview = server.post("/api/v1/closeouts/preview/", closeout)
    say(("\n1/3  What is known already", "bold"))
    for incident in preview["precedents"]:
        incident_heading(incident)
        for entry in whole_incident(incident, incident["entries"])[:4]:
            fact_lines(entry, _PREVIEW)
    for fact in preview["facts"]:
        fact_lines(fact, _PREVIEW)
    if not preview["precedents"] and not preview["facts"]:
        say("Nothing.")


def _new_lessons(closeout: Json) -> None:
    say(("\n2/3  New lessons", "bold"), ("  Enter skips one.", "dim"))
    for field, question in _QUESTIONS.items():
        _ask(closeout, field, question)
    if dead_ends := input("Ruled out, as: this (why), that (why): ").strip():
        closeout["text"] = f"Ruled out: {dead_ends}"


def _what_it_touched(server: Server, closeout: Json) -> None:
    to_check = server.post("/api/v1/closeouts/preview/", closeout)["to_check"]
    say(
        ("\n3/3  What this incident touched", "bold"),
        ("  Enter leaves one as it is." if to_check else "  Nothing.", "dim"),
    )
    closeout["touched"] = []
    for fact in to_check:
        fact_lines(fact, _PREVIEW)
        choices = _A_FIX if fact["kind"] == "fix" else _ANY_FACT
        prompt = f"  {', '.join(label for _, label in choices.values())}? "
        while (key := input(prompt).strip().lower()[:1]) and key not in choices:
            pass
        if key:
            touch = {
                "memory_id": fact["id"],
                "action": choices[key][0],
                "revision": fact["revision"],
            }
            if key == "c":
                _ask(touch, "text", "  It should say")
            if key != "c" or "text" in touch:
                closeout["touched"].append(touch)
