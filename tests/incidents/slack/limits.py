"""What Slack refuses in a message or a view, with the limits in slack_sdk's models."""

import json
import re


def faults_in_message(sent):
    if len(sent.get("text", "")) > 4000:
        yield "the text is over 4,000 characters"
    if re.search(r"<[!@#h]", sent.get("text", "")):
        yield "the text holds a mention or a link"
    if len(json.dumps(sent["blocks"], ensure_ascii=False)) > 13_000:
        yield "the blocks are too long"
    yield from _faults_in_blocks(sent["blocks"], 50)


def faults_in_view(view):
    for name in ("title", "close", "submit"):
        if len(view.get(name, {}).get("text", "")) > 24:
            yield f"the {name} is over 24 characters"
    if len(view.get("private_metadata", "")) > 3000:
        yield "the metadata is over 3,000 characters"
    if any(block["type"] == "input" for block in view["blocks"]) and "submit" not in view:
        yield "inputs need a submit button"
    yield from _faults_in_blocks(view["blocks"], 100)


def _faults_in_blocks(blocks, most):
    if not 0 < len(blocks) <= most:
        yield f"there are {len(blocks)} blocks"
    for block in blocks:
        for what, text, longest in _texts(block):
            if not 0 < len(text) <= longest:
                yield f"{what} has {len(text)} characters"
        if block["type"] == "actions":
            ids = [each["action_id"] for each in block["elements"]]
            if not 0 < len(ids) == len(set(ids)) <= 25:
                yield f"the action ids are {ids}"


def _texts(block):
    """Anything that could mention someone, such as mrkdwn, has no branch here and so fails."""
    match block:
        case {"type": "rich_text", "elements": [{"type": kind, "elements": parts}]}:
            assert kind in ("rich_text_section", "rich_text_preformatted")
            assert {each["type"] for each in parts} <= {"text", "link"}
            texts = [each.get("text", each.get("url")) for each in parts]
            yield from (("rich text", text, 3000) for text in ["".join(texts), *texts])
        case {"type": "context", "elements": [{"type": "plain_text", "text": text}]}:
            yield "a context", text, 3000
        case {"type": "actions", "elements": buttons}:
            for button in buttons:
                yield "a button", button["text"]["text"], 75
                yield "its value", button.get("value", "-"), 2000
                yield "its URL", button.get("url", "-"), 3000
        case {"type": "input", "element": box}:
            yield "a label", block["label"]["text"], 2000
            yield "a hint", block.get("hint", {"text": "-"})["text"], 2000
            yield "a placeholder", box.get("placeholder", {"text": "-"})["text"], 150
            yield "a value", box.get("initial_value", "-"), min(box["max_length"], 3000)
        case _:
            yield f"the unknown block {block}", "", 0
