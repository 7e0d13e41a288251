import { OrcrError } from "../../contract/errors.js";
import { fenced } from "../../contract/fence.js";
import { redactorOf } from "../../core/secrets/redaction.js";
import { redactionWarning } from "../../os/secrets/redactor.js";
import type { Call } from "../runtime/call.js";
import { resolveTargets } from "../targets/agents.js";
import { compareWork } from "./diff.js";

/** The patches of some agents, to follow a prompt. Their secrets stay with them. */
export async function describeChanges(call: Call, targets: string[], maxBytes: number): Promise<string> {
  let text = "";
  for (const agent of resolveTargets(call, targets, { current: true })) {
    const redactor = redactorOf(call.runtime.store, agent.id, call.env);
    const patch = redactor.text(
      await compareWork(call, agent, undefined, async (comparison) => comparison?.readable() ?? ""),
    );
    if (redactor.found.size > 0)
      call.warn(`The patch of ${agent.path} holds a secret. ${redactionWarning(redactor.names)}`);
    if (agent.status === "starting" || agent.status === "working")
      call.warn(`${agent.path} is still at work, so the prompt has its changes so far.`);
    if (patch === "") call.warn(`${agent.path} has changed no file, and the prompt says so.`);
    text += `\n\n${patch === "" ? `/${agent.path} changed no file.` : `The changes of /${agent.path}:\n${fenced(patch, "diff")}`}`;
    if (Buffer.byteLength(text) > maxBytes) {
      throw new OrcrError("invalid_input", `With the patch of ${agent.path}, the prompt is too long.`, {
        hint: `Save the patch with \`orcr agent diff /${agent.path}\`, and name that file in the prompt.`,
      });
    }
  }
  return text;
}
