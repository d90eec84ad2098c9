"""What callers depend on: routes, their schemas, MCP tools and command flags."""

import argparse
import json

from precedent.stack import cli
from precedent_client import main as client
from precedent_client.commands import COMMANDS
from tests.callers import Caller

WORDING = {"description", "summary", "title", "example", "examples", "tags"}


def current_interface(caller: Caller):
    """Name -> shape, without the wording."""
    schema = caller.client.get("/api/v1/schema/", headers={"Accept": "application/json"}).json()
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    tools = caller.post("/mcp", listing, headers={"Accept": "application/json, text/event-stream"})
    shapes = {
        **{
            f"route {method.upper()} {path}": _operation(operation)
            for path, operations in schema["paths"].items()
            for method, operation in operations.items()
        },
        **{f"schema {name}": shape for name, shape in schema["components"]["schemas"].items()},
        **{f"tool {tool['name']}": tool["inputSchema"] for tool in tools["result"]["tools"]},
        **_commands(client.build_parser(COMMANDS), "precedent"),
        **_commands(cli.build_parser(), "precedent"),
    }
    return {name: _without_wording(shape) for name, shape in sorted(shapes.items())}


def broken_promises(before, now):
    """Anything may be added, except a new demand on the caller. Nothing may go or change."""
    broken = []
    for name, shape in before.items():
        if name not in now:
            broken.append(f"{name} is gone")
            continue
        was, is_now = set(_claims(shape)), set(_claims(now[name]))
        # A reply's schema allows further fields; an input's does not.
        if is_input := not name.startswith("schema") or shape.get("additionalProperties") is False:
            broken += [f"{name} newly has {claim}" for claim in is_now - was if _demands(claim)]
        lost = [claim for claim in was - is_now if not (is_input and _demands(claim))]
        broken += [f"{name} no longer has {claim}" for claim in lost]
    return sorted(broken)


def _demands(claim):
    return claim.startswith("/required=") or "/pattern=" in claim


def _claims(node, path=""):
    if isinstance(node, dict):
        for key, value in node.items():
            # Becoming one choice among several takes nothing away.
            yield from _claims(value, path if key == "anyOf" else f"{path}/{key}")
    elif isinstance(node, list):
        for item in node:
            yield from _claims(item, path)
    else:
        yield f"{path}={json.dumps(node)}"


def _without_wording(node, holds_names=False):
    if isinstance(node, list):
        return [_without_wording(item) for item in node]
    if not isinstance(node, dict):
        return node
    return {
        key: _without_wording(value, holds_names=key == "properties" and not holds_names)
        for key, value in node.items()
        if holds_names or key not in WORDING
    }


def _operation(operation):
    parameters = operation.get("parameters", [])
    return {
        "properties": {parameter["name"]: parameter["schema"] for parameter in parameters},
        "required": [parameter["name"] for parameter in parameters if parameter.get("required")],
        "body": operation.get("requestBody", {}).get("content"),
        "replies": {code: reply for code, reply in operation["responses"].items() if code < "300"},
    }


def _commands(parser, name):
    flags, required, commands = {}, [], {}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, subcommand in action.choices.items():
                commands |= _commands(subcommand, f"{name} {word}")
        elif action.dest != "help":
            names = action.option_strings or [action.dest]
            flags |= {flag: [*(action.choices or ()), "accepted"] for flag in names}
            required += names[-1:] if action.required else []
    return {f"command {name}": {"properties": flags, "required": required}, **commands}
