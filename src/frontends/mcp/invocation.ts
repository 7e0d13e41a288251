import { OrcrError } from "../../contract/errors.js";
import { type Caller, identifyCaller } from "../../core/rights/caller.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { loadEnvironment } from "../../core/secrets/environment.js";
import { isSpecialFile } from "../../os/files.js";
import type { Call } from "../../services/runtime/call.js";
import type { Invocation } from "../../verbs/catalog/invoke.js";

/** What all the calls of one server share. The server is outside its agent's sandbox, and must not widen its access. */
export function sharedInvocation({ runtime, caller, env, cwd }: Call): Omit<Invocation, "signal" | "progress"> {
  const { node, agent } = caller;
  /** Looked up for each call, since permissions may change. A removed agent must not pass for the root caller. */
  const currentCaller = ({ traceparent, hookDepth }: Caller = caller): Caller => {
    const current = identifyCaller(runtime.store, node?.id, traceparent ?? "", hookDepth);
    if (current.node || !node) return current;
    throw new OrcrError("not_permitted", `This server acts for ${caller.address}, which has been removed.`, {
      hint: "Start the server anew.",
    });
  };
  return {
    // Some providers give a server only a few variables, and the agent's children will need its keys.
    env: agent?.ended_at === null ? { ...loadEnvironment(runtime.store, agent.id), ...env } : env,
    cwd,
    emit: null,
    terminal: null,
    runtimeFor: () => runtime,
    adjustCaller: currentCaller,
    async readFile(path, source) {
      requireUnconfined(currentCaller(), "have this server read a file: pass its content instead");
      // Reading a stream could take the client's messages from stdin.
      if (!isSpecialFile(path)) return (await import("../../os/text.js")).readTextFile(path, source);
      throw new OrcrError("invalid_input", `${path} is not a regular file.`, { hint: "Pass its content instead." });
    },
  };
}
