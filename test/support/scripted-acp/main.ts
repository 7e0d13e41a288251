import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { RpcError, serve } from "./rpc.js";
import { ScriptedSession } from "./session.js";
import { runTurn } from "./turn.js";

// An ACP agent that obeys the scripted model's directives, with Cursor's ids, modes and extensions. Flags give it
// the faults of other agents: --logged-out, --no-load, --late-replay, --protocol-2, --deaf, --never-ask.
const has = (flag: string) => process.argv.includes(flag);

const MODELS = ["auto[]", "composer[fast=true]"];
const MODES = ["agent", "plan", "ask"];
let session: ScriptedSession;
let turn = new AbortController();

const settings = () => ({
  modes: { currentModeId: session.mode, availableModes: MODES.map((id) => ({ id, name: id })) },
  configOptions: [
    {
      id: "model",
      name: "Model",
      category: "model",
      type: "select",
      currentValue: session.model,
      options: MODELS.map((value) => ({ value, name: value })),
    },
  ],
});

console.log('Scripted agent\n{"level":"info","note":"banners and logs precede the protocol"}');
serve({
  initialize: () => ({
    protocolVersion: has("--protocol-2") ? 2 : 1,
    agentInfo: { name: "scripted-acp", version: "1.0.0" },
    agentCapabilities: { loadSession: !has("--no-load") },
    authMethods: [{ id: "cursor_login", name: "Cursor Login" }],
  }),
  "session/new"({ cwd }) {
    if (has("--logged-out")) throw new RpcError(-32000, "Authentication required");
    session = new ScriptedSession(randomUUID(), cwd, MODELS[0]);
    return { sessionId: session.id, ...settings() };
  },
  "session/load"({ sessionId, cwd }, after) {
    session = new ScriptedSession(sessionId, cwd, MODELS[0]);
    if (!existsSync(session.file)) throw new RpcError(-32602, `Session "${sessionId}" not found`);
    if (has("--late-replay")) after(() => session.replay());
    else session.replay();
    return settings();
  },
  "session/set_mode"({ modeId }) {
    if (!MODES.includes(modeId)) throw new RpcError(-32602, `Invalid mode: ${modeId}`);
    session.mode = modeId;
    return {};
  },
  "session/set_config_option"({ value }) {
    if (!MODELS.includes(value)) throw new RpcError(-32602, `Invalid model value: ${value}`);
    session.model = value;
    return settings();
  },
  "session/prompt"({ prompt }) {
    turn = new AbortController();
    return runTurn(session, prompt.map((block) => block.text).join(""), turn.signal);
  },
  "session/cancel": () => has("--deaf") || turn.abort(),
});
