"""Measure both ways in for a conversation: `python -m benchmarks.extraction [FILE] [--show]`."""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from incidents.extract.conversations import extract_lessons
from incidents.extract.roles.model import load_model
from incidents.imports.episodes import read_messages, teaches_something
from incidents.imports.readers.own_formats import read_episodes
from precedent_client.transcripts import read_transcript

from .conversations import Conversation, as_claude_code, parse, write_lines

Found = list[tuple[str, str]]  # kind and text


def from_messages(conversation: Conversation) -> Found:
    lessons = extract_lessons(load_model(), conversation.messages)
    return [(entry.kind, entry.text) for entry in lessons]


def from_transcript(conversation: Conversation) -> Found:
    """Cut by the client, and read as the server reads what it sends."""
    with tempfile.TemporaryDirectory() as folder:
        file = write_lines(Path(folder) / "session.jsonl", as_claude_code(conversation))
        episodes = [episode.as_dict() for episode in read_transcript(file).episodes]
    records = list(read_episodes({"episodes": episodes}))
    for record in records:
        read_messages(load_model(), record)
    return [
        (e.kind, e.text) for record in filter(teaches_something, records) for e in record.entries
    ]


def marks(conversation: Conversation, found: Found) -> dict[str, bool]:
    if conversation.label == "chatter":
        return {"chatter left out": not found}

    def holds(kind: str, phrase: str) -> bool:
        return any(phrase.lower() in text.lower() for k, text in found if k == kind)

    return {
        "debugging kept": bool(found),
        "cause as root_cause": holds("root_cause", conversation.cause),
        "fix as fix": holds("fix", conversation.fix),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(__file__).with_name("conversations.txt")
    parser.add_argument("file", nargs="?", type=Path, default=default)
    parser.add_argument("--show", action="store_true", help="print what each miss gave")
    arguments = parser.parse_args()
    conversations = parse(arguments.file.read_text(encoding="utf-8"))
    for extract in (from_messages, from_transcript):
        right: Counter[str] = Counter()
        asked: Counter[str] = Counter()
        for conversation in conversations:
            found = extract(conversation)
            marked = marks(conversation, found)
            asked.update(list(marked))
            right.update(name for name, is_right in marked.items() if is_right)
            if arguments.show and not all(marked.values()):
                print(f"  miss: {conversation.turns[0].text[:60]}")
                print("".join(f"    {kind}: {text}\n" for kind, text in found), end="")
        print(extract.__name__, ", ".join(f"{n} {right[n]}/{asked[n]}" for n in asked))


main()
