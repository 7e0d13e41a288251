import { rmSync } from "node:fs";
import { onTestFinished } from "vitest";
import type { ConfigFile } from "../../src/config/schema.js";
import type { Key } from "../../src/core/keys/keys.js";
import { identifyCaller } from "../../src/core/rights/caller.js";
import type { Call } from "../../src/services/runtime/call.js";
import { Runtime } from "../../src/services/runtime/runtime.js";
import type { AgentRequest, TurnCall } from "../../src/services/start/draft.js";
import { draftAgent } from "../../src/services/start/draft.js";
import { resolveSettings } from "../../src/services/start/settings.js";
import { keyOfAgent } from "../../src/services/start/turn-key.js";
import { scratchFolder } from "../support/stage.js";

/** Drafts agents and their keys in this process, on a store of its own. No provider is ever started. */
export function settingsRig() {
  const folder = scratchFolder();
  const env = { HOME: folder, ORCR_HOME: `${folder}/orcr`, PATH: "/nowhere" };
  const runtime = new Runtime(env);
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const warn = () => {};
  const root = {
    runtime,
    env,
    cwd: () => "/usr",
    warn,
    caller: identifyCaller(runtime.store, undefined),
  } as Call;
  const environment = { inherited: env, explicit: {} };

  function configure({ providers = {}, ...config }: ConfigFile = {}) {
    const installed = (name: string) => [
      name,
      { command: "/bin/sh", prices: { "*": { input: 1, output: 1 } }, ...providers[name] },
    ];
    runtime.store.meta.set("config", { ...config, providers: Object.fromEntries(["claude", "codex"].map(installed)) });
  }
  configure();

  async function draft(request: AgentRequest, call = root) {
    return draftAgent(call, request, await resolveSettings(call, request, env), environment);
  }

  /** With no `key`, the key of a workflow's step. */
  function keyOf(blueprint: Awaited<ReturnType<typeof draft>>, key: string | null) {
    const call = key ? root : ({ ...root, caller: { ...root.caller, node: { kind: "run", id: "run" } } } as Call);
    const turn = { prompt: "hi", raw: false, options: { schema: null, check: null }, env: {}, key } as TurnCall;
    return keyOfAgent(call, blueprint, turn, ["hi", null, null]) as Key;
  }

  return { folder, runtime, root, configure, draft, keyOf };
}
