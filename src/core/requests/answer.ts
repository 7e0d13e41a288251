import { OrcrError } from "../../contract/errors.js";
import type { Answer, Blocked, Question } from "../../contract/session.js";
import type { AgentRow } from "../../store/agents.js";
import type { KeyRow } from "../../store/keys.js";
import type { TurnRow } from "../../store/turns.js";
import { type Key, lookUpKey, recordKey } from "../keys/keys.js";
import { needsRecovery } from "../keys/replay.js";
import { type Caller, senderOf } from "../rights/caller.js";
import { requireCallerLive } from "../rights/lineage.js";
import { requireUnconfined } from "../rights/rights.js";
import { saveEnvironment } from "../secrets/environment.js";
import { reveal } from "../secrets/redaction.js";
import { log, type Tx } from "../transaction/tx.js";
import { unblockTurn } from "../turns/block.js";
import { addInput } from "../turns/inputs.js";
import type { Reopening } from "./reopen.js";
import { recoverTurn, type Started } from "./start.js";
import { addWaits, type Wait } from "./waits.js";

/** A caller's reply, before it is checked against the question. */
export interface Reply {
  text: string | null;
  /** By question id or text. */
  answers: Record<string, string | string[]> | null;
  allow: boolean | null;
}

interface Answering {
  caller: Caller;
  agent: AgentRow;
  reply: Reply;
  /** The agent's open turn, as the caller saw it. */
  seen: Pick<TurnRow, "id" | "reports"> | null;
  reopening: Reopening;
  key: Key | null;
  wait: Wait | null;
}

/** Continues a blocked turn. Of two racing answers, the second finds that the question it saw is no longer open. */
export function answerTurn(tx: Tx, event: Answering): Started {
  const { caller, agent, reply, seen, reopening, key, wait } = event;
  const cursor = tx.store.events.lastCursor();
  addWaits(tx, { wait, targetIds: [agent.id] });
  const known = lookUpKey(tx.store, key);
  if (known) {
    recordKey(tx, key);
    return { ...answerAgain(tx, event, known), cursor };
  }
  requireCallerLive(tx, caller.node);
  const turn = tx.store.turns.openOf(agent.id);
  if (!turn?.blocked || turn.id !== seen?.id || turn.reports !== seen.reports) {
    const { status } = tx.store.agents.get(agent.id);
    const why = turn?.blocked
      ? "has asked another question meanwhile"
      : `is not waiting for an answer: it is ${status}`;
    throw new OrcrError("invalid_state", `${agent.path} ${why}.`, {
      hint: `See where it stands with: orcr agent wait /${agent.path}`,
      details: { status },
    });
  }
  // A TUI's own dialog may offer to trust a folder, or to install an update.
  if (turn.blocked.kind === "unknown" && agent.host !== "headless")
    requireUnconfined(caller, "answer a dialog in a pane");
  const asked = reveal(tx.store, agent.id, turn.blocked);
  const answer = { to: asked, reply: withLabelsOf(asked, turn.blocked, toAnswer(turn.blocked, reply)) };
  saveEnvironment(tx, agent.id, reopening.environment);
  log(tx, turn, { type: "answer", data: { from: caller.address } });
  const text = inWords(answer.to, answer.reply);
  const input_id = addInput(tx, turn, { kind: "answer", ...senderOf(caller), answer, text });
  recordKey(tx, key, { turn_id: turn.id, input_id });
  return { turn: unblockTurn(tx, turn, "Answered"), replayed: false, cursor };
}

/** The key's answer has been given before. If its turn went wrong afterwards, the agent gets it again as a prompt. */
function answerAgain(tx: Tx, { caller, reply, reopening }: Answering, known: KeyRow): Omit<Started, "cursor"> {
  const earlier = tx.store.turns.get(known.turn_id);
  if (!needsRecovery(tx.store, caller, earlier)) return { turn: earlier, replayed: true };
  const assignee = { ...reopening, agent: tx.store.agents.get(earlier.agent_id) };
  const { answer, text } = tx.store.inputs.get(known.input_id);
  // The stored text is redacted.
  const prompt = answer ? inWords(answer.to, toAnswer(answer.to, reply)) : text;
  const request = { prompt, raw: false, options: earlier.options };
  return { turn: recoverTurn(tx, caller, earlier, { assignee, request }), replayed: false };
}

function toAnswer({ kind, questions, tool }: Blocked, { text, answers, allow }: Reply): Answer {
  if (kind === "permission") {
    if (allow === null) throw misfit(`It asks for approval to use ${tool}.`, "Pass --allow or --deny.");
    return { kind, allow, reason: text };
  }
  if (allow !== null) throw misfit("It doesn't ask for an approval.", "Give the answer as text.");
  if (questions.length === 0) {
    if (text === null) throw misfit("It asks no question.", "Say in a text how it is to go on.");
    return { kind: "question", answers: { reply: [text] } };
  }
  const example = JSON.stringify(Object.fromEntries(questions.map((question) => [question.id, "…"])));
  const hint = `Pass --answers '${example}'.`;
  if (!answers && questions.length > 1) throw misfit(`It asks ${questions.length} questions.`, hint);
  const given = new Map(Object.entries(answers ?? {}));
  const stray = [...given.keys()].find((key) => !questions.some(({ id, text }) => key === id || key === text));
  if (stray !== undefined) throw misfit(`It asks no question "${stray}".`, hint);
  const chosen = questions.map((question) => {
    const values = [answers ? (given.get(question.id) ?? given.get(question.text) ?? []) : (text ?? [])].flat();
    if (values.length === 0) throw misfit(`The question "${question.id}" has no answer.`, hint);
    if (values.length > 1 && !question.multiple) throw misfit(`The question "${question.id}" takes one answer.`, hint);
    return [question.id, values.map((value) => asLabel(question, value))];
  });
  return { kind: "question", answers: Object.fromEntries(chosen) };
}

/** Maps the redacted labels that the caller was `shown` back to the provider's own. */
function withLabelsOf(asked: Blocked, shown: Blocked, answer: Answer): Answer {
  if (answer.kind === "permission" || asked.questions.length === 0) return answer;
  const chosen = asked.questions.map(({ id, options }, index) => {
    const labels = shown.questions[index]?.options.map(({ label }) => label) ?? [];
    return [id, answer.answers[id]?.map((value) => options[labels.indexOf(value)]?.label ?? value)];
  });
  return { kind: "question", answers: Object.fromEntries(chosen) };
}

/** An option's label, in whatever case it was typed, or else free text. */
function asLabel({ options }: Question, value: string): string {
  const labels = options.map((option) => option.label);
  if (labels.includes(value)) return value;
  return labels.find((label) => label.toLowerCase() === value.trim().toLowerCase()) ?? value;
}

/** The answer as a prompt, for a session whose process no longer waits for it. */
function inWords({ questions, tool, input }: Blocked, answer: Answer): string {
  if (answer.kind === "permission") {
    const call = `Your call of ${tool} with ${JSON.stringify(input)}`;
    const verdict = answer.allow
      ? "is approved. Make exactly that call again, and go on."
      : "is denied. Go on without it.";
    return `${call} ${verdict}${answer.reason === null ? "" : `\n${answer.reason}`}`;
  }
  if (questions.length === 0) return Object.values(answer.answers).flat().join("\n");
  return questions
    .map(({ id, text }) => `You asked: ${text}\nThe answer:\n${answer.answers[id]?.join(", ")}`)
    .join("\n\n");
}

function misfit(message: string, hint: string): OrcrError {
  return new OrcrError("invalid_input", `That doesn't answer the agent. ${message}`, { hint });
}
