import { join } from "node:path";
import { z } from "zod/v3";
import { agentSchema } from "../../contract/agent.js";
import { changesOf, changesSchema, type Edit, listPaths } from "../../contract/changes.js";
import { type ReportOf, resultKind } from "../../contract/envelope.js";
import { confined, requireUnconfined } from "../../core/rights/rights.js";
import { redactorOf } from "../../core/secrets/redaction.js";
import { currentAgentView } from "../../core/views/agents.js";
import { editsBetween, mergeEdits, type State } from "../../git/snapshots/merge.js";
import type { Objects } from "../../git/snapshots/objects.js";
import { Comparison } from "../../git/snapshots/patch.js";
import { storesOf } from "../../git/snapshots/snapshot.js";
import { fromBytePath } from "../../os/byte-paths.js";
import { isUnder } from "../../os/files.js";
import type { AgentRow } from "../../store/agents.js";
import { hiddenPaths } from "../bounds/hidden.js";
import type { Call } from "../runtime/call.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { editsNow, snapshotOf } from "../snapshots/measure.js";
import { objectsFor } from "../snapshots/objects.js";
import { newestNumber } from "../targets/agents.js";
import { snapshotsOf, unknownChanges } from "./turns.js";

export const diffResult = resultKind("diff", () => ({
  agent: agentSchema,
  turns: z.array(z.number().int()).describe("The turns whose changes it has."),
  changes: changesSchema,
  patch: z.string().nullable().describe("For `git apply`. Null with --stat."),
  secrets: z.array(z.string()).describe("The names of the secrets in the patch, which is exact and so not redacted."),
}));

/** What the agent has changed in one turn or in all, so far if it is at work. */
export async function diffAgent(
  call: Call,
  agent: AgentRow,
  { turn, stat }: { turn?: number; stat?: boolean },
): ReportOf<typeof diffResult> {
  const result = await compareWork(call, agent, turn, async (comparison, { turns, shared }) => {
    const changes = changesOf((await comparison?.files()) ?? [], shared);
    if (stat) return { turns, changes, patch: null, secrets: [] };
    const redactor = redactorOf(call.runtime.store, agent.id, call.env);
    const [patch = "", lines = ""] = await Promise.all([
      comparison?.patch(),
      redactor.isEmpty ? "" : comparison?.lines(),
    ]);
    for (const text of [patch, lines]) redactor.text(text);
    if (redactor.found.size > 0)
      call.warn(`The patch is exact, and holds a secret: ${redactor.names.join(", ")}. Take care where it goes.`);
    return { turns, changes, patch, secrets: redactor.names };
  });
  return { result: { agent: currentAgentView(call.runtime, agent.id), ...result } };
}

/** Gives `use` the comparison of the files before and after that turn, or all turns. It is null if they are the same. */
export async function compareWork<Result>(
  call: Call,
  agent: AgentRow,
  number: number | undefined,
  use: (comparison: Comparison | null, about: { turns: number[]; shared: boolean }) => Promise<Result>,
): Promise<Result> {
  const { runtime } = call;
  refuseInSandbox(runtime);
  const newest = newestNumber(call, agent, number);
  const last = number ?? newest;
  const { rows, isAtWork } = runtime.store.db.snapshot(() => {
    // A turn that was undone before a later one began is no part of what that one built on.
    const rows = snapshotsOf(call, agent, number ?? 1, last).filter(
      ({ undone_after }) => (undone_after ?? last) >= last,
    );
    return { rows, isAtWork: runtime.store.turns.find(rows.at(-1)?.id ?? null)?.changes_due };
  });
  const open = isAtWork ? rows.at(-1) : undefined;
  const snapshot = open && snapshotOf(runtime, open);
  if (open && snapshot && "problem" in snapshot) throw unknownChanges(agent, open.number, snapshot.problem);
  const live = snapshot && "root" in snapshot ? snapshot : null;
  const undone = rows.filter(({ undo }) => undo).map((row) => row.number);
  if (undone.length > 0) call.warn(`This has the changes of turn ${undone.join(", ")}, which have been undone.`);

  const steps = rows.map((row) => (row === open ? [] : (row.edits ?? [])));
  using objects = objectsFor(runtime, agent.id, steps.flat(), {
    callerId: call.caller.agent?.id,
    format: live?.format,
  });
  for (const store of live ? storesOf(live) : []) objects.borrowFrom(store);
  if (live) steps[steps.length - 1] = await editsNow(runtime, objects, live);
  const edits = await combine(call, objects, steps);
  requireMayRead(call, agent, edits);
  const prefix = (live ?? rows.findLast((row) => row.edits?.length))?.prefix ?? "";
  const counted = rows.filter((_, at) => steps[at]?.length);
  const about = { turns: counted.map((row) => row.number), shared: counted.some(({ sharers }) => sharers.length > 0) };
  return await use(edits.length === 0 ? null : new Comparison(objects, edits, prefix), about);
}

/** A snapshot leaves out the hidden paths within its folder, but that may itself be hidden, or a path be hidden later. */
function requireMayRead({ runtime, caller, env }: Call, { settings }: AgentRow, edits: Edit[]): void {
  const hidden = confined(caller) ? hiddenPaths(runtime.home, runtime.config, env) : [];
  const files = edits.map(({ path }) => join(settings.cwd, fromBytePath(path)));
  const secret = files.find((file) => hidden.some((path) => isUnder(file, path)));
  if (secret) requireUnconfined(caller, `read the changes to ${secret}`);
}

/** Applies each turn to what the one before it left, so that what others did between turns stays out. */
export async function combine({ warn }: Call, objects: Objects, steps: Edit[][]): Promise<Edit[]> {
  const before: State = new Map(
    steps
      .flat()
      .reverse()
      .map((edit) => [edit.path, edit.before]),
  );
  const after = new Map(before);
  const mixed = new Set<string>();
  for (const edits of steps) {
    for (const edit of (await mergeEdits(objects, after, edits)).conflicts) {
      after.set(edit.path, edit.after);
      mixed.add(fromBytePath(edit.path));
    }
  }
  if (mixed.size > 0)
    warn(`A turn built on what another changed between turns, so the diff has that too, in: ${listPaths([...mixed])}.`);
  return editsBetween(before, after);
}
