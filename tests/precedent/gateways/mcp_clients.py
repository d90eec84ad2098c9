"""The official MCP client, on either transport, behind plain calls."""

from contextlib import contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.client.laptop import PRECEDENT


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def call(self, name, **arguments):
        return self.portal.call(self.client.call_tool, name, arguments)

    def text(self, name, **arguments):
        result = self.call(name, **arguments)
        assert not result.is_error, result.content
        return result.content[0].text

    def ok(self, name, **arguments):
        result = self.call(name, **arguments).structured_content
        assert result["status"] == "OK", result
        return result


@contextmanager
def mcp_agent(laptop, transport, mode="auto", tools="all"):
    if transport == "stdio":
        server = StdioServerParameters(
            command=PRECEDENT, args=["mcp", "--tools", tools], env=laptop.env, cwd=laptop.repository
        )
    else:
        headers = {"Authorization": f"Bearer {laptop.env['PRECEDENT_API_KEY']}"}
        http = httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False)
        server = streamable_http_client(
            f"{laptop.env['PRECEDENT_URL']}/mcp?tools={tools}", http_client=http
        )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, mode=mode)) as client,
    ):
        yield Agent(portal, client)
