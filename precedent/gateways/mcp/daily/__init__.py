"""The tools for daily work."""

from accounts.actor import Right
from precedent.gateways.mcp.daily import read_tools, write_tools
from precedent.gateways.mcp.tools import Tool

TOOLS = (
    Tool(read_tools.recall, Right.READ, "reads"),
    Tool(write_tools.remember, Right.WRITE, "adds"),
    Tool(write_tools.rule_out, Right.WRITE, "adds"),
    Tool(write_tools.close_out, Right.WRITE, "adds"),
    Tool(write_tools.correct, Right.WRITE, "replaces"),
    Tool(read_tools.digest, Right.READ, "reads"),
    Tool(read_tools.recap, Right.READ, "reads"),
    Tool(write_tools.feedback, Right.READ, "adds"),
)
