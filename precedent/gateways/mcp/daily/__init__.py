"""The tools for daily work."""

from accounts.actor import Right
from precedent.gateways.mcp.daily import reading, writing
from precedent.gateways.mcp.tools import Tool

TOOLS = (
    Tool(reading.recall, Right.READ, "reads"),
    Tool(writing.remember, Right.WRITE, "adds"),
    Tool(writing.rule_out, Right.WRITE, "adds"),
    Tool(writing.close_out, Right.WRITE, "adds"),
    Tool(writing.correct, Right.WRITE, "replaces"),
    Tool(reading.digest, Right.READ, "reads"),
    Tool(reading.recap, Right.READ, "reads"),
    Tool(writing.feedback, Right.READ, "adds"),
)
