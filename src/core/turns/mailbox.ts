import { clip } from "../../contract/clip.js";
import type { AgentRow } from "../../store/agents.js";
import type { InputRow } from "../../store/inputs.js";
import type { NodeRow } from "../../store/nodes.js";
import type { TurnRow } from "../../store/turns.js";
import type { WaitRow } from "../../store/waits.js";
import { answerHint } from "../failures/turn.js";
import { isWindingDown } from "../rights/lineage.js";
import { traceparentOfTurn } from "../tracing/spans.js";
import { logForAgent, type Tx, wakeRunners } from "../transaction/tx.js";
import { setInputState } from "./inputs.js";
import { openTurn, PLAIN_TURN } from "./open.js";

/** How long mail to the root caller is kept. */
export const ROOT_MAIL_MS = 24 * 3_600_000;
const NOTICE_CHARS = 8000;
/** Goes before a prompt or a message that a key sends again. */
export const RECOVERY_NOTE =
  "Earlier work on the request below was interrupted. Some of its commands may already have had their effects, " +
  "so check before you repeat them.\n\n";

type Letter = Pick<InputRow, "kind" | "sender" | "sender_id" | "text"> &
  Partial<Pick<InputRow, "steer" | "raw" | "about_turn_id" | "traceparent" | "hook_depth">>;

/** Puts a letter in the mailbox of an agent, a run or the root caller, and returns its id. */
export function post(tx: Tx, recipient: NodeRow | null, letter: Letter): number {
  const id = tx.store.inputs.insert({
    ...letter,
    ...(recipient && { [recipient.kind === "agent" ? "agent_id" : "mailbox_id"]: recipient.id }),
    state: "pending",
    created_at: tx.now,
  });
  if (recipient?.kind === "agent")
    logForAgent(tx, recipient.id, { type: "mail", data: { id, from: letter.sender, state: "pending" } });
  if (!recipient) tx.store.inputs.expire(tx.now - ROOT_MAIL_MS);
  if (letter.steer) wakeRunners(tx);
  return id;
}

/** Starts one turn for the agent's unread mail. Mail that an interrupt has just `calledOff` starts none by itself. */
export function startMailTurn(tx: Tx, agent: AgentRow, calledOff: InputRow[] = []): TurnRow | null {
  dropInterruptNotices(tx, agent);
  // A notice is left out if a waiting verb of the agent's is about to report the same turn.
  const waits = tx.store.waits.of(agent.id).filter((wait) => wait.between_turns);
  const unread = tx.store.inputs.unread(agent.id).filter((letter) => !isCoveredBy(waits, letter));
  const [first] = unread;
  const hasNews = unread.some((letter) => !calledOff.some(({ id }) => id === letter.id));
  if (!first || !hasNews || isWindingDown(tx.store, agent)) return null;
  // A slash command must stand alone in its prompt.
  const rawAt = unread.findIndex((letter) => letter.raw);
  const batch = rawAt === -1 ? unread : unread.slice(0, Math.max(rawAt, 1));
  const turn = openTurn(tx, agent, {
    origin: "mail",
    text: first.text.replace(RECOVERY_NOTE, ""),
    // It keeps the last turn's `--on-limit`, since no caller is there to set one.
    options: { ...PLAIN_TURN, on_limit: tx.store.turns.newestOf(agent.id)?.options.on_limit ?? "fail" },
    traceparent: first.traceparent,
    hook_depth: batch.reduce((deepest, letter) => Math.max(deepest, letter.hook_depth), 0),
  });
  for (const letter of batch) tx.store.inputs.update(letter, { turn_id: turn.id, steer: false });
  return turn;
}

/** Wakes the agent if any of the notices that these waits held back is still unread. */
export function releaseNotices(tx: Tx, agent: AgentRow, ended: WaitRow[]): void {
  if (agent.ended_at !== null || tx.store.turns.openOf(agent.id)) return;
  const others = tx.store.inputs.unread(agent.id).filter((letter) => !isCoveredBy(ended, letter));
  startMailTurn(tx, agent, others);
}

function isCoveredBy(waits: WaitRow[], { kind, sender_id }: InputRow): boolean {
  return kind === "notice" && waits.some(({ target_id }) => target_id === sender_id);
}

/** Drops the notices of children that were interrupted along with the agent, since those would set it going again. */
function dropInterruptNotices(tx: Tx, agent: AgentRow): void {
  const { turns, inputs } = tx.store;
  for (const letter of inputs.unread(agent.id)) {
    const about = letter.about_turn_id === null ? null : turns.find(letter.about_turn_id);
    if (about?.status === "interrupted" && turns.newestOf(agent.id)?.status === "interrupted")
      setInputState(tx, letter, "dropped");
  }
}

/** Tells the parent agent that its child's turn has ended or blocked, and wakes it if it is idle. */
export function notifyParent(tx: Tx, child: AgentRow, turn: TurnRow): void {
  const parent = child.parent_id === null ? null : tx.store.agents.find(child.parent_id);
  if (!parent || parent.ended_at !== null || turn.status === "killed" || turn.origin === "person") return;
  const text = noticeText(child, turn);
  post(tx, parent, {
    kind: "notice",
    sender: child.path,
    sender_id: child.id,
    about_turn_id: turn.id,
    text,
    traceparent: traceparentOfTurn(tx.store, turn),
    hook_depth: turn.hook_depth,
  });
  if (!tx.store.turns.openOf(parent.id)) startMailTurn(tx, parent);
}

/** Withdraws the notices of a report that the parent has received in another way. */
export function consumeNotices(tx: Tx, parentId: string, report: TurnRow): void {
  const unread = tx.store.inputs.unreadAbout(parentId, report.id);
  // If the turn has reported again since, those newer notices are still news. A kill sends none.
  const now = tx.store.turns.find(report.id) ?? report;
  const newer = Math.max(now.reports - report.reports - Number(now.status === "killed"), 0);
  for (const notice of unread.slice(0, Math.max(unread.length - newer, 0))) setInputState(tx, notice, "read");
}

function noticeText(child: AgentRow, { number, status, blocked, error, text }: TurnRow): string {
  const { path } = child;
  const head = `Turn ${number} of /${path}`;
  if (error) return `${head} ended as ${status} (${error.code}): ${error.message}`;
  if (blocked) {
    const options = blocked.questions.flatMap((question) => question.options.map((option) => option.label));
    const choices = options.length > 0 ? `\nOptions: ${options.join(", ")}` : "";
    const call = blocked.tool === null ? "" : `\n${blocked.tool}: ${JSON.stringify(blocked.input)}`;
    const asked = clip(`${blocked.message}${call}${choices}`, NOTICE_CHARS);
    return `${head} is blocked (${blocked.kind}): ${asked}\n${answerHint(child, blocked)}`;
  }
  const whole = (text ?? "").length <= NOTICE_CHARS;
  const rest = `\nThe rest: orcr agent wait /${path} --turn ${number}`;
  return `${head} completed:\n${clip(text ?? "", NOTICE_CHARS)}${whole ? "" : rest}`;
}
