"""Hooks fed what each agent sends, against the live server. This process plays the agent."""

import json
import shutil
import subprocess

import pytest

from tests.client.laptop import LOCKFILE_ERROR
from tests.precedent.gateways.mcp_clients import mcp_agent

FIX = "Run pnpm install and commit pnpm-lock.yaml"
INSTALL = {"tool_input": {"command": "pnpm install --frozen-lockfile"}, "tool_use_id": "call-1"}
EVENTS = {
    "claude-code": {
        "failure": {
            "hook_event_name": "PostToolUseFailure",
            "error": f"Exit code 1\n{LOCKFILE_ERROR}",
        },
        "success": {"hook_event_name": "PostToolUse", "tool_response": {"stdout": "Done"}},
    },
    "codex": {
        "failure": {"hook_event_name": "PostToolUse", "tool_response": LOCKFILE_ERROR},
        "success": {
            "hook_event_name": "PostToolUse",
            "tool_response": "Process exited with code 0\nOutput:\nDone",
        },
    },
    "cursor": {
        "start": {"hook_event_name": "sessionStart"},
        "failure": {
            "hook_event_name": "postToolUse",
            "tool_output": json.dumps({"exitCode": 1, "stdout": LOCKFILE_ERROR}),
        },
        "success": {"hook_event_name": "postToolUse", "tool_output": '{"exitCode": 0}'},
        "compact": {"hook_event_name": "preCompact"},
        "stop": {"hook_event_name": "stop", "status": "completed", "loop_count": 0},
    },
}
COMMON = {"start": {"hook_event_name": "SessionStart"}, "stop": {"hook_event_name": "Stop"}}


def fire(laptop, agent, moment, **changes):
    event = {"session_id": "s-1", **INSTALL, **(COMMON | EVENTS[agent])[moment], **changes}
    done = laptop.run("hook", agent, stdin=json.dumps(event))
    assert done.stderr == ""
    return json.loads(done.stdout or "{}")


def context(answer):
    return answer.get("additional_context") or answer["hookSpecificOutput"]["additionalContext"]


def open_investigation(live_project):
    notes = (
        "Looking into slow logins. Ruled out: Redis (load normal). Next step: trace one request."
    )
    live_project.api.post("/api/v1/incidents/", json={"text": notes}).raise_for_status()


@pytest.mark.parametrize("agent", list(EVENTS))
def test_a_session_from_start_to_its_one_closeout_prompt(
    connected, live_project, lockfile_incident, agent
):
    assert fire(connected, agent, "start") == {}
    open_investigation(live_project)
    assert "trace one request" in context(fire(connected, agent, "start", source="compact"))

    precedents = context(fire(connected, agent, "failure"))
    assert precedents.startswith("<precedent-memory>")
    assert FIX in precedents
    assert fire(connected, agent, "failure") == {}
    assert fire(connected, agent, "stop") == {}

    assert fire(connected, agent, "success") == {}
    prompt = fire(connected, agent, "stop")
    assert "close_out" in prompt["followup_message" if agent == "cursor" else "reason"]
    assert fire(connected, agent, "stop") == {}


def test_hooks_commands_and_mcp_share_a_trace_and_saving_spares_the_prompt(
    connected, live_project, lockfile_incident
):
    connected.run = connected.spawn  # They find their session through the process above them.
    with mcp_agent(connected, "stdio") as agent:
        fire(connected, "claude-code", "start")
        assert (
            fire(connected, "claude-code", "failure", error="lp: the printer is out of toner") == {}
        )
        connected.run("memories", "search", "toner")
        fire(connected, "claude-code", "success")
        agent.text("close_out", title="Out of toner", fix="Replaced the cartridge")
        assert fire(connected, "claude-code", "stop") == {}
        fire(connected, "claude-code", "start", session_id="s-2", source="clear")
        agent.text("digest", query="toner")

    def trace(session):
        query = {"session_id": session, "order": "oldest"}
        return live_project.api.get("/api/v1/accesses/", params=query).json()["results"]

    assert [each["operation"] for each in trace("s-1")] == ["recap", "recall", "search", "closeout"]
    assert trace("s-1")[1]["tool_call_id"] == "call-1"
    assert [each["operation"] for each in trace("s-2")] == ["recap", "digest"]


def test_a_reported_exit_status_counts_whatever_the_event(connected, lockfile_incident):
    response = {"exit_code": 1, "stderr": LOCKFILE_ERROR}
    assert FIX in context(fire(connected, "claude-code", "success", tool_response=response))


def test_cursor_gets_open_investigations_with_the_first_tool_call_after_compacting(
    connected, live_project
):
    open_investigation(live_project)
    assert fire(connected, "cursor", "compact") == {}
    assert "trace one request" in context(fire(connected, "cursor", "success"))
    assert fire(connected, "cursor", "success") == {}


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_opencode_plugin_relays_each_event(connected, live_project, lockfile_incident):
    open_investigation(live_project)
    connected.run("install", "opencode")
    connected.write({"package.json": '{"type": "module"}'})
    script = """
        import { Precedent } from "./.opencode/plugins/precedent.js";
        const seen = { system: [], output: process.argv[1], metadata: { exit: 1 }, prompts: [] };
        const client = { session: { prompt: async (sent) => seen.prompts.push(sent) } };
        const hooks = await Precedent({ client, directory: process.cwd() });
        const call = { tool: "bash", sessionID: "s", callID: "c", args: { command: "pnpm i" } };
        await hooks["experimental.chat.system.transform"](call, seen);
        await hooks["tool.execute.after"](call, seen);
        await hooks["tool.execute.after"](call, { output: "Done", metadata: { exit: 0 } });
        await hooks.event({ event: { type: "session.idle", properties: call } });
        console.log(JSON.stringify(seen));
    """
    command = ["node", "--input-type=module", "-e", script, LOCKFILE_ERROR]
    seen = json.loads(subprocess.check_output(command, cwd=connected.repository, env=connected.env))
    assert "trace one request" in seen["system"][0]
    assert FIX in seen["output"]
    assert "close_out" in seen["prompts"][0]["body"]["parts"][0]["text"]
