"""Text for an agent: within a token budget, with all stored text quoted beside its source."""

import json
import re
from collections.abc import Iterable
from typing import Any

from precedent_client import marker, wording
from precedent_client.terminal import safe

Json = dict[str, Any]

# No one tokenizer serves every agent. This counts a little high for English, code and Chinese.
_TOKEN = re.compile(r"[A-Za-z]{1,5}|[0-9]{1,2}|\S")
_LONGEST_QUOTE = 600
_LEFT_OUT = "{} did not fit. Narrow the request or raise max_tokens."


def count_tokens(text: str) -> int:
    return len(_TOKEN.findall(text))


def quoted(text: str, most: int = _LONGEST_QUOTE) -> str:
    """One JSON string, so that no line break in it can start a line that looks like ours."""
    shown = text if len(text) <= most else f"{text[:most]}… (cut)"
    return marker.defused(safe(json.dumps(shown, ensure_ascii=False)))


def fact_line(fact: Json, most: int = _LONGEST_QUOTE) -> str:
    line = f"- {wording.kind_name(fact['kind'])}: {quoted(fact['memory'], most)}"
    if fact["evidence"]:
        line += f" because {quoted(fact['evidence'], most)}"
    source = [fact["incident"]["label"]] if fact.get("incident") else []
    if "incident" in fact:
        source.append(fact["occurred_at"][:10])
    line += f" [{'; '.join([fact['id'], *source, *wording.standing(fact)])}]"
    for dispute in fact["disputes"]:
        line += f"\n  contradicted by {quoted(dispute['memory'], most)} [{dispute['memory_id']}]"
    return line


def incident_line(incident: Json, *notes: str) -> str:
    service = [f"service {quoted(incident['service'])}"] if incident["service"] else []
    about = ", ".join([incident["occurred_at"][:10], *service, incident["status"], *notes])
    return f"{incident['label']} {quoted(incident['title'], 200)} ({about})"


class Sheet:
    """Takes lines, most important first, while they fit."""

    def __init__(self, max_tokens: int, *heading: str) -> None:
        self._lines = [*heading, marker.QUOTED_DATA]
        self._room = max_tokens - count_tokens(marker.wrap("\n".join([*self._lines, _LEFT_OUT])))
        self._left_out = 0
        self.delivered: set[str] = set()

    def add(self, line: str) -> bool:
        if not (fits := self._fit(line)):
            self._left_out += 1
        return fits

    def add_facts(self, facts: Iterable[Json], most: int = _LONGEST_QUOTE) -> None:
        for fact in facts:
            if fact["id"] in self.delivered:
                continue
            # The start of a long fix is worth more than the whole of a lesser fact.
            if self._fit(fact_line(fact, most)) or self.add(fact_line(fact, most // 4)):
                self.delivered.add(fact["id"])

    def add_section(self, heading: str, facts: list[Json], most: int = _LONGEST_QUOTE) -> None:
        """Facts never stand under the heading of another incident."""
        if self.add(f"\n{heading}"):
            self.add_facts(facts, most)
        else:
            self._left_out += len(facts)

    def text(self) -> str:
        note = [_LEFT_OUT.format(wording.counted(self._left_out, "line"))] if self._left_out else []
        return marker.wrap("\n".join([*self._lines, *note]))

    def _fit(self, line: str) -> bool:
        if (cost := count_tokens(line)) > self._room:
            return False
        self._room -= cost
        self._lines.append(line)
        return True
