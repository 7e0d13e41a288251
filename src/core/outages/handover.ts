import { listPaths } from "../../contract/changes.js";
import { clip } from "../../contract/clip.js";
import type { AgentEvent } from "../../contract/event.js";
import type { StoreReader } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import type { Rows } from "../limits/guards.js";
import { isOwn } from "../turns/inputs.js";

// What a provider is told of the work that it takes over. It comes from the store, so it holds no secret.

const ACCOUNT_CHARS = 12_000;
const EVENTS_READ = 500;
const TOOL_CHARS = 300;
const LISTED_FILES = 50;

const OPENING =
  "You are taking over from another coding agent, which could not go on. You work in the same folder. Some of its " +
  "commands may already have had their effects, so check before you repeat them.";

/** Goes before the first prompt of the session that follows a fallback. Null if no provider had begun any work. */
export function handoverNote(store: StoreReader, { agent, turn }: Rows): string | null {
  if (agent.session_id !== null || store.agents.predecessorsOf(agent.id).length === 0) return null;
  const turns = store.turns.allOf(agent.id);
  if (turns.every(({ delivery }) => delivery === "not_sent")) return null;
  const events = store.events.latestOf(agent.id, EVENTS_READ);
  const entries = events.flatMap((event) => entryOf(store, event, turns, turn) ?? []);
  const files = [...new Set(turns.flatMap(({ files_changed }) => files_changed))];
  return [
    OPENING,
    entries.length > 0 && `The latest of what was said and done:\n${quote(newestThatFit(entries).join("\n"))}`,
    files.length > 0 && `The files changed so far:\n${quote(clip(listPaths(files, LISTED_FILES), ACCOUNT_CHARS / 4))}`,
    "The request, which is yours to finish:",
  ]
    .filter(Boolean)
    .join("\n\n");
}

function entryOf(store: StoreReader, event: AgentEvent, turns: TurnRow[], current: TurnRow): string | null {
  switch (event.type) {
    case "turn": {
      const turn = turns.find(({ number }) => number === event.turn_number);
      if (!turn || turn.id === current.id) return "It was given the request below.";
      const request = store.inputs.allOfTurn(turn).find((input) => !isOwn(input));
      return `It was asked: ${clip(request?.text ?? turn.task)}`;
    }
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

function newestThatFit(entries: string[]): string[] {
  let room = ACCOUNT_CHARS;
  const tooOld = entries.findLastIndex(({ length }) => {
    room -= length;
    return room < 0;
  });
  return entries.slice(tooOld + 1);
}

/** Marks the text as quoted, and leaves out the characters that a TUI would read as keys or drop. */
function quote(text: string): string {
  return text
    .split(/\r?\n/)
    .map((line) => `> ${line.replace(/[\p{C}\p{Z}\p{DI}]/gu, " ")}`.trimEnd())
    .join("\n");
}
