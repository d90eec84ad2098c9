"""PerfMemory's eleven tools, with its names, arguments and result fields.

A session is an incident, and `system_under_test` is its system within the key's project.
"""

from functools import partial

from accounts.actor import Right
from precedent.gateways.mcp.perfmemory import read_tools, write_tools
from precedent.gateways.mcp.perfmemory.results import Json, failure
from precedent.gateways.mcp.tools import Tool

_NO_MATCHES: Json = {"matches_found": 0, "matches": []}
_NO_NEIGHBOURS: Json = {
    "error_patterns": [],
    "fix_patterns": [],
    "neighbors": [],
}

TOOLS = (
    Tool(write_tools.store_debug_session, Right.WRITE, "adds", failure),
    Tool(write_tools.store_debug_attempt, Right.WRITE, "adds", failure),
    Tool(
        read_tools.find_similar_attempts,
        Right.READ,
        "reads",
        partial(failure, **_NO_MATCHES, recommendation="no_match"),
    ),
    Tool(write_tools.close_debug_session, Right.WRITE, "adds", failure),
    Tool(read_tools.list_sessions, Right.READ, "reads", partial(failure, count=0, sessions=[])),
    Tool(
        read_tools.get_session_detail,
        Right.READ,
        "reads",
        partial(failure, session={}, attempts=[]),
    ),
    Tool(write_tools.archive_attempt, Right.WRITE, "replaces", failure),
    Tool(write_tools.verify_attempt, Right.WRITE, "adds", failure),
    Tool(read_tools.get_memory_stats, Right.READ, "reads", failure),
    Tool(
        read_tools.find_cross_project_patterns, Right.READ, "reads", partial(failure, **_NO_MATCHES)
    ),
    Tool(read_tools.get_related_issues, Right.READ, "reads", partial(failure, **_NO_NEIGHBOURS)),
)
