"""`precedent install AGENT`."""

import argparse
import shutil
import sys
from pathlib import Path

from precedent_client import config, terminal
from precedent_client.errors import CommandError
from precedent_client.installers import arguments, changes
from precedent_client.installers.agents import AGENTS, Setup
from precedent_client.mcp_calls import TOOL_SETS

_NEXT_STEP = {
    "claude-code": "Restart Claude Code, and approve the server when it asks.",
    "codex": "Restart Codex, and trust the project and its hooks when it asks.",
    "opencode": "Restart OpenCode.",
    "cursor": "Restart Cursor, and turn the server on in its MCP settings.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    arguments.add_target_arguments(parser)
    parser.add_argument(
        "--no-hooks", action="store_true", help="only the MCP server and the instruction"
    )
    parser.add_argument(
        "--tools", choices=TOOL_SETS, default="daily", help="the MCP tools to offer (daily)"
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    setup = Setup(
        arguments.project_folder(args), _program(args.user), args.tools, not args.no_hooks
    )
    arguments.carry_out(changes.installing(AGENTS[args.agent](setup)), dry_run=args.dry_run)
    if args.dry_run:
        return
    if setup.project and setup.program != "precedent":
        terminal.warn(f"`precedent` is not on PATH, so these files name your own {setup.program}.")
    try:
        config.credentials()
    except CommandError as error:
        terminal.warn(str(error))
    terminal.say(_NEXT_STEP[args.agent])


def _program(for_user: bool) -> str:
    """The bare name where a team may share the file; a user's own files can be exact."""
    if found := shutil.which("precedent"):
        return str(Path(found).absolute()) if for_user else "precedent"
    running = Path(sys.argv[0]).absolute()
    return str(running) if running.stem == "precedent" else "precedent"
