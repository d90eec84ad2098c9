// OpenCode has no command hooks, so this plugin hands its events to `precedent hook opencode`.
import { execFile } from "node:child_process";

const PROGRAM = "precedent";

export const Precedent = async ({ client, directory }) => {
  const openInvestigations = new Map();

  // Memory is advisory: any failure resolves to no text.
  const ask = (event) =>
    new Promise((resolve) => {
      const child = execFile(PROGRAM, ["hook", "opencode"], { timeout: 5000 }, (error, stdout) =>
        resolve(error ? "" : stdout.trim()),
      );
      child.stdin.on("error", () => {});
      child.stdin.end(JSON.stringify({ ...event, cwd: directory }));
    });

  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!sessionID) return;
      if (!openInvestigations.has(sessionID)) {
        openInvestigations.set(sessionID, ask({ hook_event_name: "SessionStart", session_id: sessionID }));
      }
      const text = await openInvestigations.get(sessionID);
      if (text) output.system.push(text);
    },

    "shell.env": async ({ sessionID, callID }, output) => {
      if (sessionID) output.env.PRECEDENT_SESSION_ID = sessionID;
      if (callID) output.env.PRECEDENT_TOOL_CALL_ID = callID;
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, output) => {
      if (tool !== "bash") return;
      const text = await ask({
        hook_event_name: "PostToolUse",
        session_id: sessionID,
        tool_use_id: callID,
        tool_input: args,
        tool_response: { output: output.output, exit_code: output.metadata?.exit },
      });
      if (text) output.output += `\n\n${text}`;
    },

    event: async ({ event }) => {
      const id = event.properties?.sessionID;
      if (event.type === "session.compacted") openInvestigations.delete(id);
      if (event.type !== "session.idle") return;
      const text = await ask({ hook_event_name: "Stop", session_id: id });
      if (!text) return;
      const parts = [{ type: "text", text, synthetic: true }];
      client.session.prompt({ path: { id }, body: { parts } }).catch(() => {});
    },
  };
};
