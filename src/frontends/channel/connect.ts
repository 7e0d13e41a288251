import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { rmSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, OrcrError } from "../../contract/errors.js";
import { makeFifos, openFifo } from "../../os/fifo.js";
import { backOff, settlesWithin } from "../../os/time.js";
import { REQUESTS_FIFO } from "../../services/bounds/channel.js";

/** How long to wait for the runner to listen: a turn that a person typed in a pane gets its runner late. */
const LISTENER_MS = 3000;
const ANSWER_MS = 60_000;

/** Asks the runner to start a process outside the sandbox, and returns the FIFOs from and to it. */
export async function connect(folder: string, signal: AbortSignal): Promise<{ input: Socket; output: Socket }> {
  const id = randomUUID();
  const [up, down] = [join(folder, `${id}.up`), join(folder, `${id}.down`)];
  const requests = await openRequests(folder);
  let input: Socket | null = null;
  try {
    makeFifos(up, down);
    input = openFifo(down, "read");
    requests.write(`${id}\n`);
    if (input) await settlesWithin(once(input, "readable", { signal }), ANSWER_MS);
    const output = signal.aborted ? null : openFifo(up, "write");
    if (input && output) return { input, output };
    throw new Error("nothing answered");
  } catch (thrown) {
    input?.destroy();
    signal.throwIfAborted();
    throw unreachable(messageOf(thrown));
  } finally {
    requests.destroy();
    for (const path of [up, down]) rmSync(path, { force: true });
  }
}

async function openRequests(folder: string): Promise<Socket> {
  const deadline = performance.now() + LISTENER_MS;
  for (const pause = backOff(10, 200); performance.now() < deadline; await sleep(pause())) {
    const requests = openFifo(join(folder, REQUESTS_FIFO), "write");
    if (requests) return requests;
  }
  throw unreachable("nothing is listening");
}

function unreachable(reason: string): OrcrError {
  return new OrcrError("invalid_state", `orcr can't reach out of this sandbox: ${reason}. Nothing was changed.`, {
    hint: "It works only during a turn of the agent whose shell this is.",
  });
}
