import { type Edit, reversed } from "../../contract/changes.js";
import { messageOf, OrcrError } from "../../contract/errors.js";
import type { Objects } from "../../git/snapshots/objects.js";
import { writeEdits } from "../../git/snapshots/restore.js";
import { sha256 } from "../../os/hash.js";
import { waitForLock } from "../../os/locks/lock.js";
import type { AgentRow } from "../../store/agents.js";
import type { IntentRow, Restoration } from "../../store/intents.js";
import type { Call } from "../runtime/call.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";
import { objectsFor } from "../snapshots/objects.js";

const RETRY_MS = 10 * 60_000;

/** Keeps other undos out of the agent's cwd. What one of them left half done when it was killed is finished first. */
export async function lockFiles({ runtime, signal }: Call, agent: AgentRow): Promise<Disposable> {
  const lock = await waitForLock(runtime.home.lockFile(intentOf(agent)), signal);
  try {
    const left = runtime.store.intents.find(intentOf(agent));
    if (left?.plan.do === "restore") await finishRestoration(runtime, left, left.plan, false);
    return lock;
  } catch (thrown) {
    lock[Symbol.dispose]();
    throw thrown;
  }
}

/** Writes all the plan's edits, or none. The caller holds `lockFiles`. */
export async function restore(
  { runtime, signal }: Call,
  agent: AgentRow,
  objects: Objects,
  request: Pick<Restoration, "edits" | "turns">,
): Promise<void> {
  const plan: Restoration = { do: "restore", ...request, began_at: Date.now() };
  const edits: Edit[] = [...plan.edits, ...plan.turns.flatMap(({ undo }) => undo ?? [])];
  await objects.copyTo(
    runtime.home.changesDir(agent.id),
    edits.flatMap(({ before, after }) => [before, after]),
  );
  signal.throwIfAborted();
  const intent = { id: intentOf(agent), agent_id: agent.id, plan };
  dispatch(runtime, { type: "IntentRecorded", intent });
  const { problem } = await write(runtime, intent, plan, true);
  dispatch(runtime, { type: "IntentEnded", id: intent.id, problem });
  if (problem) throw new OrcrError("invalid_state", problem, { hint: "Mend that, and try again." });
}

/**
 * For one whose caller has died. A sweep that can neither finish it nor take it back, as for want of git, leaves it to
 * the next for a while.
 */
export async function finishRestoration(
  runtime: Runtime,
  intent: IntentRow,
  plan: Restoration,
  bySweep: boolean,
): Promise<void> {
  const { problem, isWhole } = await write(runtime, intent, plan, false);
  if (isWhole || !bySweep || Math.abs(Date.now() - plan.began_at) > RETRY_MS)
    dispatch(runtime, { type: "IntentEnded", id: intent.id, problem });
}

async function write(
  runtime: Runtime,
  { agent_id }: IntentRow,
  { edits }: Restoration,
  isFresh: boolean,
): Promise<{ problem: string | null; isWhole: boolean }> {
  const { cwd } = runtime.store.agents.get(agent_id).settings;
  const attempt = async (some: Edit[], allOrNone: boolean): Promise<void> => {
    using objects = objectsFor(runtime, agent_id, some);
    await writeEdits(objects, cwd, some, allOrNone);
  };
  const why = await attempt(edits, isFresh).then(() => null, messageOf);
  if (why === null) return { problem: null, isWhole: true };
  return attempt(reversed(edits), false).then(
    () => ({ problem: `The files in ${cwd} could not be written, and are as they were: ${why}`, isWhole: true }),
    () => ({ problem: `Only some of the files in ${cwd} could be written: ${why}`, isWhole: false }),
  );
}

function intentOf({ settings }: AgentRow): string {
  return sha256(`restore ${settings.cwd}`);
}
