"""A document's action items, each as an entry that names its owner, date, status and ticket."""

from dataclasses import replace

from incidents.extract.action_item import MARKED
from incidents.extract.action_lists import Actions, read_actions
from incidents.imports.readers.documents.blocks import Block, render
from incidents.imports.readers.documents.headings import CORRECTIVE
from incidents.imports.readers.documents.sections import Section
from incidents.imports.readers.records import RecordEntry, entries_of
from precedent_client.redaction import redact


def action_entries(blocks: list[Block]) -> tuple[list[RecordEntry], list[Block]]:
    """The entries, and what stands around them."""
    actions = _read(blocks)
    lines = (item.as_line() for item in actions.items)
    entries = [entry for line in lines for entry in entries_of("next_step", line)]
    return entries, [Block("paragraph", line) for line in actions.prose] if entries else blocks


def as_plans(section: Section) -> Section:
    """Whatever its heading, a list of tasks with owners and dates is no fix and no note."""
    listed = [block for block in section.blocks if block.shape in ("item", "row")]
    if section.role not in (None, "fix", CORRECTIVE) or not 0 < len(listed) < 200:
        return section
    items = _read(section.blocks).items
    planned = sum(bool(i.owner or i.ticket) and bool(i.status or i.due) for i in items)
    is_owed = any(item.status == "open" or (item.due and not item.status) for item in items)
    is_plan = is_owed and planned * 2 > len(items)
    return replace(section, role="next_step", named=True, parent_role=None) if is_plan else section


def marked_entries(blocks: list[Block]) -> list[RecordEntry]:
    """Lines such as "AI(wei): …", which minutes have wherever the task came up."""
    lines = (line for b in blocks if b.shape != "code" for line in b.with_links().text.split("\n"))
    return action_entries([Block("item", line) for line in lines if MARKED.match(line)])[0]


def _read(blocks: list[Block]) -> Actions:
    linked = [block.with_links() for block in blocks]
    is_lone_item = len(linked) == 1 and linked[0].shape == "item"
    # Before it is taken apart, which could part a secret from the words that give it away.
    return read_actions(redact("- " * is_lone_item + render(linked)).text)
