import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { messageOf, OrcrError, systemCode } from "../../contract/errors.js";
import { settlesWithin } from "../../os/time.js";
import { getProvider } from "../../providers/registry.js";
import type { Installation } from "../../providers/shared/provider.js";
import { runStandalone } from "../../providers/shared/standalone.js";
import type { SessionTransfer } from "../../providers/shared/transfer.js";
import type { Call } from "../runtime/call.js";

/** Has a provider work on its store of sessions. That may start its CLI, which is stopped however this ends. */
export async function withSessions<Source extends Installation, Result>(
  { runtime: { config }, signal }: Call,
  name: string,
  source: Source,
  work: (transfer: SessionTransfer, source: Source) => Promise<Result>,
): Promise<Result> {
  const transfer = await getProvider(name, config).transfer?.();
  if (!transfer) throw new Error(`${name} claims adopt or export, and has no transfer.`);
  signal.throwIfAborted();
  const bounded = async (source: Source): Promise<Result> => {
    const done = work(transfer, source);
    const finished = new AbortController();
    const aborted = once(signal, "abort", { signal: finished.signal });
    const inTime = await settlesWithin(Promise.race([done, aborted]), config.start_timeout);
    finished.abort();
    signal.throwIfAborted();
    if (inTime) return done;
    throw new OrcrError("agent_failed", `${name} did not open its sessions within ${config.start_timeout} ms.`, {
      hint: `Run ${source.command[0]} by hand to see what it waits for, or raise start_timeout in config.`,
    });
  };
  return (transfer.startsCli ? runStandalone(source, bounded) : work(transfer, source)).catch((thrown: unknown) => {
    if (systemCode(thrown) === undefined) throw thrown;
    throw new OrcrError("transcript_unavailable", `Can't use the sessions of ${name}: ${messageOf(thrown)}`, {
      hint: "Check that file's owner and mode, and the disk's free space.",
    });
  });
}

/** Call it before each agent. Work on files alone never lets the event loop turn, so no signal would be heard. */
export async function heed(signal: AbortSignal): Promise<void> {
  await setImmediate();
  signal.throwIfAborted();
}
