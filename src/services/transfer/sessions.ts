import { setImmediate } from "node:timers/promises";
import { messageOf, OrcrError, systemCode } from "../../contract/errors.js";
import { refuseUnderScript } from "../../core/rights/rights.js";
import { getProvider } from "../../providers/registry.js";
import type { Installation } from "../../providers/shared/provider.js";
import type { SessionTransfer } from "../../providers/shared/transfer.js";
import type { Call } from "../runtime/call.js";
import { runWithDeadline } from "../runtime/standalone.js";

/** Has a provider work on its store of sessions. That may start its CLI, which is stopped however this ends. */
export async function withSessions<Source extends Installation, Result>(
  call: Call,
  name: string,
  source: Source,
  work: (transfer: SessionTransfer, source: Source) => Promise<Result>,
): Promise<Result> {
  const transfer = await getProvider(name, call.runtime.config).transfer?.();
  if (!transfer) throw new Error(`${name} claims adopt or export, and has no transfer.`);
  if (transfer.startsCli) refuseUnderScript(call.caller, `have ${name} open its sessions`);
  call.signal.throwIfAborted();
  const run = (source: Source): Promise<Result> => work(transfer, source);
  const done = transfer.startsCli
    ? runWithDeadline(call, { name, what: "open its sessions" }, source, run)
    : run(source);
  return done.catch((thrown: unknown) => {
    if (systemCode(thrown) === undefined) throw thrown;
    throw new OrcrError("transcript_unavailable", `Can't use the sessions of ${name}: ${messageOf(thrown)}`, {
      hint: "Check that file's owner and mode, and the disk's free space.",
    });
  });
}

/** Call it before each agent. Work on files alone never lets the event loop turn, so no signal would be heard. */
export async function checkSignal(signal: AbortSignal): Promise<void> {
  await setImmediate();
  signal.throwIfAborted();
}
