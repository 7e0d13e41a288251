import { randomUUID } from "node:crypto";
import { z } from "zod/v3";
import { type ReportOf, resultKind, timeSchema } from "../../contract/envelope.js";
import { keyOfStep } from "../../core/keys/keys.js";
import { lettersOfStep, unreadBy } from "../../core/requests/inbox.js";
import { isAboveCaller } from "../../core/rights/lineage.js";
import { isLocked, takeTemporaryLock } from "../../os/locks/lock.js";
import { isoTime } from "../../os/time.js";
import type { InputRow } from "../../store/inputs.js";
import type { NodeRow } from "../../store/nodes.js";
import type { Call } from "../runtime/call.js";
import { dispatch } from "../runtime/dispatch.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { inBatches } from "../runtime/slices.js";
import { matchTarget, namesMain, resolveMain, targetMatcher } from "../targets/agents.js";
import { cutShort } from "../waits/report.js";
import { until, type WaitEnd } from "../waits/until.js";
import { beginWait } from "../waits/watch.js";

export const inboxResult = resultKind("inbox", () => ({
  messages: z.array(
    z.object({
      id: z.number().int(),
      kind: z.enum(["mail", "notice"]).describe("A notice reports a child's turn."),
      from: z.string(),
      from_id: z.string().nullable(),
      text: z.string(),
      sent_at: timeSchema,
    }),
  ),
  replayed: z.boolean().describe("Whether a resumed run was given what it had read at this point before."),
}));

interface Reading {
  /** Only the mail of these senders. */
  pattern: string | undefined;
  peek: boolean;
  waitMs: number;
}

type Found = [end: WaitEnd, messages: InputRow[]];

/** Waits for the caller's unread mail. It counts as read only once the envelope is out. */
export async function readInbox(call: Call, reading: Reading): ReportOf<typeof inboxResult> {
  const { runtime, caller } = call;
  const { pattern, peek } = reading;
  const isWanted = senderMatcher(call, pattern);
  const key = keyOfStep(runtime.store, caller, ["inbox", pattern, peek]);
  const step = key && dispatch(runtime, { type: "StepTaken", key });
  const earlier = step && lettersOfStep(runtime.store, step);
  const [end, letters]: Found = earlier
    ? [earlier.length > 0 ? "done" : "timeout", earlier]
    : await awaitLetters(call, reading, isWanted);
  call.afterReport((received) => {
    if (!received || earlier) return;
    // The step comes first, so that after a crash in between a message is read twice, and none is lost.
    if (step && end !== "aborted") dispatch(runtime, { type: "InboxStepDone", step, letters });
    if (!peek) inBatches(runtime, letters, (batch) => ({ type: "MailRead", caller, letters: batch }));
  });
  const messages = letters.map(({ id, kind, sender, sender_id, text, created_at }) => ({
    id,
    kind: kind as "mail" | "notice",
    from: sender,
    from_id: sender_id,
    text,
    sent_at: isoTime(created_at),
  }));
  const error = cutShort(call, end, reading.waitMs, "orcr inbox --wait DURATION");
  return { result: { messages, replayed: Boolean(earlier) }, error };
}

async function awaitLetters(call: Call, reading: Reading, isWanted: (letter: InputRow) => boolean): Promise<Found> {
  const { runtime, caller, signal } = call;
  const { pattern, peek, waitMs } = reading;
  let letters: InputRow[] = [];
  const look = (): boolean => {
    letters = runtime.store.db
      .snapshot(() => unreadBy(runtime.store, caller, Date.now()))
      .filter(isWanted)
      .filter((letter) => letter.reader === null || !isLocked(runtime.home.lockFile(letter.reader)));
    if (letters.length > 0 && !peek) letters = reserve(call, letters);
    return letters.length > 0;
  };
  if (look()) return ["done", letters];
  const senders = waitMs > 0 ? likelySenders(call, pattern).map(({ id }) => id) : [];
  const ancestors = senders.filter((id) => isAboveCaller(runtime.store, caller, id));
  const others = senders.filter((id) => !ancestors.includes(id));
  beginWait(call, ancestors, { endsByItself: true });
  beginWait(call, others, { endsByItself: true, tree: true });
  const end = await until(runtime, look, { waitMs, signal });
  return [end, letters];
}

function senderMatcher(call: Call, pattern: string | undefined): (letter: InputRow) => boolean {
  if (pattern === undefined) return () => true;
  if (namesMain(pattern)) {
    const main = resolveMain(call, pattern)?.id ?? null;
    return ({ sender_id }) => sender_id === main;
  }
  const matches = targetMatcher(call, pattern);
  return ({ sender, sender_id }) => matches({ id: sender_id, path: sender });
}

/** The nodes that the mail may come from. Waiting for them frees the caller's slot, which they may need to run. */
function likelySenders(call: Call, pattern: string | undefined): NodeRow[] {
  const { node } = call.caller;
  const { nodes } = call.runtime.store;
  if (!node) return [];
  const senders =
    pattern === undefined ? [...nodes.childrenOf(node.id), nodes.parentOf(node)] : matchTarget(call, pattern);
  return senders.filter((sender): sender is NodeRow => sender?.ended_at === null);
}

/** Hides the messages from other readers for as long as this process lives, so that a crash loses none. */
function reserve({ runtime, afterReport }: Call, letters: InputRow[]): InputRow[] {
  const reader = randomUUID();
  refuseInSandbox(runtime);
  const lock = takeTemporaryLock(runtime.home.lockFile(reader), 0);
  afterReport(() => lock?.[Symbol.dispose]());
  return inBatches(runtime, letters, (batch) => ({ type: "MailReserved", letters: batch, reader })).flat();
}
