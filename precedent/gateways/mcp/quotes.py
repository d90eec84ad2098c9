"""Text for an agent: within a token budget, with all stored text quoted beside its source."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from precedent_client import marker, phrases
from precedent_client.terminal import safe

Json = dict[str, Any]

# No one tokenizer serves every agent. This counts a little high for English, code and Chinese.
_TOKEN = re.compile(r"[A-Za-z]{1,5}|[0-9]{1,2}|\S")
_LONGEST_QUOTE = 600
_SHORT_QUOTE = 160
_LEFT_OUT = "{} did not fit. Narrow the request or raise max_tokens."


def count_tokens(text: str) -> int:
    return len(_TOKEN.findall(text))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}… (cut)"


def quoted(text: str, most: int = _LONGEST_QUOTE) -> str:
    """One JSON string, so that no line break in it can start a line that looks like ours."""
    return marker.defused(safe(json.dumps(shortened(text, most), ensure_ascii=False)))


def fact_line(fact: Json, most: int = _LONGEST_QUOTE) -> str:
    line = f"- {phrases.kind_name(fact['kind'])}: {quoted(fact['memory'], most)}"
    if fact["evidence"]:
        line += f" because {quoted(fact['evidence'], most)}"
    label = fact["incident"]["label"] if fact.get("incident") else fact.get("incident_label")
    source = [label] if label else []
    if "incident" in fact or "incident_label" in fact:
        source.append(fact["occurred_at"][:10])
    line += f" [{'; '.join([fact['id'], *source, *phrases.standing(fact)])}]"
    for dispute in fact["disputes"]:
        line += f"\n  contradicted by {quoted(dispute['memory'], most)} [{dispute['memory_id']}]"
    return line


def statement_line(statement: Json) -> str:
    tally = [quoted(statement["tally"], _SHORT_QUOTE)] if statement["tally"] else []
    marks = [*statement["incidents"][:5], *(["DISPUTED"] if statement["disputed"] else [])]
    if statement["basis"] != "stated" or statement["kind"] in ("fix", "root_cause"):
        marks.append(phrases.basis(statement))
    source = "; ".join([statement["memory_ids"][0], *marks, *tally])
    return f"- {phrases.kind_name(statement['kind'])}: {quoted(statement['text'])} [{source}]"


def incident_line(incident: Json, *notes: str) -> str:
    service = [f"service {quoted(incident['service'])}"] if incident["service"] else []
    about = ", ".join([incident["occurred_at"][:10], *service, incident["status"], *notes])
    return f"{incident['label']} {quoted(incident['title'], 200)} ({about})"


def runbook_line(runbook: Json, *notes: str) -> str:
    services = [f"for {quoted(', '.join(runbook['services']), 200)}"] if runbook["services"] else []
    about = ", ".join([*services, phrases.reviewed(runbook), *notes])
    return f"Runbook {runbook['label']} {quoted(runbook['title'], 200)} ({about})"


def runbook_part(match: Json) -> tuple[str, str]:
    """Its steps or, since half a command is worse than none, only where they are."""
    section = quoted(match["section"]) if match["section"] else "its steps"
    where = f"Recall {match['label']} for all of it."
    steps = quoted(match["text"], len(match["text"])) + " (cut)" * match["is_cut"]
    short = f"- See {section}. {where}"
    return f"- {section}: {steps} [{match['id']}] {where}" if match["text"] else short, short


@dataclass(frozen=True)
class _Line:
    rank: int
    heading: str
    # The full wording, then any shorter one.
    wordings: tuple[str, ...]
    memory_ids: tuple[str, ...]


class Sheet:
    """Sections of lines. What is kept of them is the top of each, as far as the budget goes."""

    def __init__(self, *opening: str) -> None:
        self._opening = [*opening, marker.QUOTED_DATA]
        self._lines: list[_Line] = []
        self._heading, self._rank = "", 0
        self._shown: set[tuple[str, str, str]] = set()

    def section(self, heading: str, rank: int = 0) -> None:
        """With a rank of 3, its first line competes with the fourth of a section ranked 0."""
        self._heading, self._rank = heading, rank
        self.add("")

    def add(self, *wordings: str, memory_ids: Iterable[str] = ()) -> None:
        self._lines.append(_Line(self._rank, self._heading, wordings, tuple(memory_ids)))
        self._rank += 1

    def add_facts(self, facts: Iterable[Json], most: int = _LONGEST_QUOTE) -> None:
        for fact in facts:
            # One incident's fix may be another's dead end, and then both must be told.
            # And one note may be quoted as both cause and fix.
            said = (fact["id"], fact["kind"], fact["memory"])
            if said not in self._shown or fact.get("failed_here"):
                self._shown.add(said)
                self.add(
                    fact_line(fact, most), fact_line(fact, _SHORT_QUOTE), memory_ids=[fact["id"]]
                )

    @property
    def memory_ids(self) -> set[UUID]:
        return {UUID(each) for line in self._lines for each in line.memory_ids}

    def fitted(self, max_tokens: int) -> tuple[str, set[UUID]]:
        """The text, and the facts that did not fit."""
        room = max_tokens - count_tokens(
            marker.wrap("\n".join([*self._opening, _LEFT_OUT, "000 lines"]))
        )
        kept: dict[int, str] = {}
        headings = {""}
        for place, line in sorted(enumerate(self._lines), key=lambda each: each[1].rank):
            # A line never appears without its heading, which is its source.
            heading_cost = 0 if line.heading in headings else count_tokens(line.heading)
            for wording_of_line in line.wordings:
                if (cost := heading_cost + count_tokens(wording_of_line)) <= room:
                    room -= cost
                    kept[place] = wording_of_line
                    headings.add(line.heading)
                    break
        text = [
            kept[at] or f"\n{line.heading}" for at, line in enumerate(self._lines) if at in kept
        ]
        dropped = [line for at, line in enumerate(self._lines) if at not in kept]
        note = [_LEFT_OUT.format(phrases.counted(len(dropped), "line"))] if dropped else []
        sent = {each for at in kept for each in self._lines[at].memory_ids}
        withheld = {UUID(each) for line in dropped for each in line.memory_ids if each not in sent}
        return marker.wrap("\n".join([*self._opening, *text, *note])), withheld
