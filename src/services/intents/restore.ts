import { type Edit, reversed } from "../../contract/changes.js";
import { messageOf, OrcrError } from "../../contract/errors.js";
import type { Objects } from "../../git/snapshots/objects.js";
import { writeEdits } from "../../git/snapshots/restore.js";
import { sha256 } from "../../os/hash.js";
import { waitForLock } from "../../os/lock.js";
import type { AgentRow } from "../../store/agents.js";
import type { IntentRow, Restoration } from "../../store/intents.js";
import type { Call } from "../runtime/call.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";
import { objectsFor } from "../snapshots/objects.js";

/** Keeps other undos out of the agent's cwd. What one of them left half done when it was killed is finished first. */
export async function lockFiles({ runtime, signal }: Call, agent: AgentRow): Promise<Disposable> {
  const lock = await waitForLock(runtime.home.lockFile(intentOf(agent)), signal);
  const left = runtime.store.intents.find(intentOf(agent));
  if (left?.plan.do === "restore") await finishRestoration(runtime, left, left.plan);
  return lock;
}

/** Writes all the plan's edits, or none. The caller holds `lockFiles`. */
export async function restore(
  { runtime, signal }: Call,
  agent: AgentRow,
  objects: Objects,
  plan: Restoration,
): Promise<void> {
  const edits: Edit[] = [...plan.edits, ...plan.turns.flatMap(({ undo }) => undo ?? [])];
  await objects.copyTo(
    runtime.home.changesDir(agent.id),
    edits.flatMap(({ before, after }) => [before, after]),
  );
  signal.throwIfAborted();
  const intent = { id: intentOf(agent), agent_id: agent.id, plan };
  dispatch(runtime, { type: "IntentRecorded", intent });
  const problem = await write(runtime, objects, intent, plan, true);
  if (problem) throw new OrcrError("invalid_state", problem, { hint: "Mend that, and try again." });
}

/** For one whose caller has died. */
export async function finishRestoration(runtime: Runtime, intent: IntentRow, plan: Restoration): Promise<void> {
  using objects = objectsFor(runtime, intent.agent_id, plan.edits);
  await write(runtime, objects, intent, plan, false);
}

async function write(
  runtime: Runtime,
  objects: Objects,
  intent: IntentRow,
  { edits }: Restoration,
  isFresh: boolean,
): Promise<string | null> {
  const { cwd } = runtime.store.agents.get(intent.agent_id).settings;
  const problem = await writeEdits(objects, cwd, edits, isFresh).then(
    () => null,
    (thrown: unknown) =>
      writeEdits(objects, cwd, reversed(edits)).then(
        () => `The files in ${cwd} could not be written, and are as they were: ${messageOf(thrown)}`,
        () => `Only some of the files in ${cwd} could be written: ${messageOf(thrown)}`,
      ),
  );
  dispatch(runtime, { type: "IntentEnded", id: intent.id, problem });
  return problem;
}

function intentOf({ settings }: AgentRow): string {
  return sha256(`restore ${settings.cwd}`);
}
