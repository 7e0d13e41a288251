import { listPaths } from "../../contract/changes.js";
import { clip } from "../../contract/clip.js";
import type { AgentEvent } from "../../contract/event.js";
import type { InputRow } from "../../store/inputs.js";
import type { StoreReader } from "../../store/store.js";
import type { AgentAndTurn } from "../transaction/tx.js";
import { isOwn } from "../turns/inputs.js";

// What a provider is told of the work that it takes over. It comes from the store, so it holds no secret.

const REQUEST_CHARS = 8000;
const WORK_CHARS = 12_000;
const EVENTS_READ = 500;
const TOOL_CHARS = 300;
const LISTED_FILES = 50;

const OPENING =
  "You are taking over from another coding agent, which could not go on. You work in the same folder. Some of its " +
  "commands may already have had their effects, so check before you repeat them.";

/** Goes before the first prompt of the session that follows a fallback. Null if no provider had begun any work. */
export function handoverNote(store: StoreReader, { agent, turn }: AgentAndTurn): string | null {
  if (agent.session_id !== null || store.agents.predecessorsOf(agent.id).length === 0) return null;
  const turns = store.turns.allOf(agent.id);
  if (turns.every(({ delivery }) => delivery === "not_sent")) return null;
  const earlier = turns.filter(({ id }) => id !== turn.id).flatMap((one) => store.inputs.allOfTurn(one));
  const [first, ...later] = earlier.filter(isPartOfRequest);
  const clipped = later.map(({ text }) => clip(text));
  // The first request is usually the task, which no amount of later work may push out.
  const requests = first ? [clip(first.text, REQUEST_CHARS), ...newest(clipped, REQUEST_CHARS)] : [];
  const work = newest(
    store.events.latestOf(agent.id, EVENTS_READ).flatMap((event) => entryOf(event) ?? []),
    WORK_CHARS,
  );
  const files = [...new Set(turns.flatMap(({ files_changed }) => files_changed))];
  return [
    OPENING,
    ...section("What it was asked before, from the first:", requests),
    ...section("The latest of what was said and done:", work),
    ...section("The files changed so far:", files.length > 0 ? [clip(listPaths(files, LISTED_FILES))] : []),
    "The request, which is yours to finish:",
  ].join("\n\n");
}

/** Leaves out orcr's own prompts, and the answers that meant something to one session only, such as an approval. */
export function isPartOfRequest(input: InputRow): boolean {
  const { kind, answer } = input;
  const isApproval = answer?.reply.kind === "permission" && answer.reply.allow;
  return !isOwn(input) && kind !== "interrupt" && !isApproval && answer?.to.kind !== "unknown";
}

function entryOf(event: AgentEvent): string | null {
  switch (event.type) {
    case "turn":
      return event.turn_number === 1 ? null : `Turn ${event.turn_number} began.`;
    case "message":
      return `It said: ${event.data.text}`;
    case "tool_call":
      return `It called ${event.data.name}: ${clip(JSON.stringify(event.data.input ?? {}), TOOL_CHARS)}`;
    case "tool_result":
      return `The tool ${event.data.is_error ? "failed" : "gave"}: ${clip(event.data.output, TOOL_CHARS)}`;
    case "retry":
      return `Its answer was rejected: ${event.data.reason}`;
    default:
      return null;
  }
}

/** The last ones that fit in that many characters. */
function newest(entries: string[], chars: number): string[] {
  let room = chars;
  const tooOld = entries.findLastIndex(({ length }) => {
    room -= length;
    return room < 0;
  });
  return entries.slice(tooOld + 1);
}

/** Quotes the entries, without the characters that a TUI would read as keys or drop. */
function section(title: string, entries: string[]): string[] {
  const lines = entries.flatMap((entry) => entry.split(/\r?\n/));
  const quoted = lines.map((line) => `> ${line.replace(/[\p{C}\p{Z}\p{DI}]/gu, " ")}`.trimEnd());
  return lines.length === 0 ? [] : [[title, ...quoted].join("\n")];
}
