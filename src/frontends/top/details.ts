import { stripVTControlCharacters } from "node:util";
import type { Failure } from "../../contract/errors.js";
import type { AgentEvent } from "../../contract/event.js";
import type { Blocked } from "../../contract/session.js";
import {
  age,
  clockTime,
  commandLine,
  type Line,
  linesChanged,
  plainText,
  plural,
  type Style,
} from "../../contract/styled-text.js";
import { agentView } from "../../core/views/agents.js";
import { runView } from "../../core/views/runs.js";
import { endOfLog } from "../../services/runs/log.js";
import { loopView } from "../../services/runs/views.js";
import type { Runtime } from "../../services/runtime/runtime.js";
import { entriesBelow, type Row } from "../../services/tree/rows.js";
import { tally, totalCost } from "../../services/tree/table.js";
import type { AgentRow } from "../../store/agents.js";
import type { LoopRow } from "../../store/loops.js";
import type { RunRow } from "../../store/runs.js";
import { type Painter, wrap } from "../terminal/paint.js";

const LABEL_WIDTH = 11;
const MAX_LINES_A_FACT = 4;
const MIN_TAIL = 3;
const EVENTS_READ = 100;
const OUTPUT_BYTES = 8000;

/** Each fact gets a line, then more as room allows. The end of the tail fills the rest. */
export function detailsPanel(runtime: Runtime, row: Row, painter: Painter, height: number): (now: number) => string[] {
  const { note, facts, tail } = factsOf(runtime, row);
  const known = facts.filter(([, text]) => text?.trim());
  const [tailLabel, recent] = tail ?? ["", []];
  let spare = height - 1 - known.length - Math.min(recent.length, MIN_TAIL);
  const stated = known.flatMap(([label, text, style]) => {
    const lines = wrap(text ?? "", painter.width - LABEL_WIDTH - 1, Math.min(Math.max(spare, 0) + 1, MAX_LINES_A_FACT));
    spare -= lines.length - 1;
    return labelled(
      label,
      lines.map((line): Line => [[line, style]]),
    );
  });
  const head = [painter.rule(row.path, note), ...stated.map((line) => painter.line(line))];
  const latest = recent.slice(Math.max(recent.length - (height - head.length), 0));
  return (now) => {
    const lines = latest.map(
      ({ at, line }): Line => (at === null ? line : [[age(now - at).padEnd(4), "dim"], ...line]),
    );
    return [...head, ...labelled(tailLabel, lines).map((line) => painter.line(line))];
  };
}

function labelled(label: string, lines: Line[]): Line[] {
  return lines.map((line, at) => [[` ${at === 0 ? label : ""}`.padEnd(LABEL_WIDTH), "dim"], ...line]);
}

/** Left out if it has no text. */
type Fact = [label: string, text: string | null | undefined, style?: Style];

interface Facts {
  note: string;
  /** The most pressing first. */
  facts: Fact[];
  /** What has happened lately, oldest first. */
  tail?: [label: string, lines: { at: number | null; line: Line }[]];
}

/** What the details panel shows for a row. */
function factsOf(runtime: Runtime, row: Row): Facts {
  const { agents, runs, loops } = runtime.store;
  const [agent, run, loop] = [agents.find(row.key), runs.find(row.key), loops.find(row.key)];
  if (agent) return agentFacts(runtime, agent);
  if (run) return runFacts(runtime, run);
  return loop ? loopFacts(runtime, loop) : folderFacts(row);
}

function agentFacts(runtime: Runtime, found: AgentRow): Facts {
  const { store } = runtime;
  const agent = agentView(runtime, found);
  const turn = store.turns.newestOf(agent.id);
  const { input_tokens, output_tokens } = agent.usage;
  const tokens = input_tokens !== null && output_tokens !== null && `${input_tokens + output_tokens} tokens`;
  const note = [agent.model, agent.host, agent.permissions, plural(agent.turn_count, "turn"), tokens];
  const files = agent.files_changed.join(", ");
  const children = store.nodes.childrenOf(agent.id).map(({ path }) => path);
  const events = store.events.latestOf(agent.id, EVENTS_READ).flatMap((event) => {
    const line = describeEvent(event, agent.cwd);
    return line ? [{ at: Date.parse(event.at), line }] : [];
  });
  return {
    note: note.filter(Boolean).join(" · "),
    facts: [
      // A usage limit or a missing login blocks with an error, which says the same and how to mend it.
      ["Question", turn?.blocked && !turn.error ? question(turn.blocked) : null, "yellow"],
      errorFact(turn?.error),
      ["Task", agent.task],
      ["Answer", turn?.status === "completed" ? turn.text : null],
      ["Files", files && agent.lines_changed ? `${plainText(linesChanged(agent.lines_changed))} in ${files}` : files],
      ["Parent", agent.parent_path, "magenta"],
      ["Children", children.join(", "), "magenta"],
    ],
    tail: ["Events", events],
  };
}

function runFacts(runtime: Runtime, found: RunRow): Facts {
  const run = runView(runtime, found);
  const output = stripVTControlCharacters(endOfLog(run.log, OUTPUT_BYTES)).split("\n");
  return {
    note: [plural(run.agent_count, "agent"), plural(run.executions, "execution")].join(" · "),
    facts: [
      errorFact(run.error),
      ["Command", commandLine(run.command)],
      ["Directory", run.cwd],
      ["Parent", run.parent_path, "magenta"],
      ["Unread", run.unread_messages > 0 ? plural(run.unread_messages, "message") : null],
    ],
    tail: ["Output", output.filter((text) => text.trim() !== "").map((text) => ({ at: null, line: [[text]] }))],
  };
}

function loopFacts(runtime: Runtime, found: LoopRow): Facts {
  const { cron, tz, once_at, next_at, skipped, last_run, command, cwd } = loopView(runtime, found);
  return {
    note: skipped > 0 ? `${plural(skipped, "time")} skipped` : "",
    facts: [
      errorFact(last_run?.error),
      ["Schedule", once_at ? `once, at ${clockTime(once_at)}` : `${cron} (${tz})`],
      ["Next", next_at && clockTime(next_at)],
      ["Last run", last_run && `${last_run.path}, ${clockTime(last_run.created_at)}: ${last_run.status}`],
      ["Command", commandLine(command)],
      ["Directory", cwd],
    ],
  };
}

function folderFacts(row: Row): Facts {
  const entries = entriesBelow(row);
  const facts: Fact[] = [
    ["Agents", plainText(tally(entries))],
    ["Cost", totalCost(entries)],
  ];
  return { note: "", facts };
}

function errorFact(error: Failure | null | undefined): Fact {
  return ["Error", error && `${error.message}\n${error.hint ?? ""}`, "red"];
}

function question({ message, questions }: Blocked): string {
  const asked = questions.map(({ text, options }) =>
    options.length === 0 ? text : `${text} (${options.map(({ label }) => label).join(" | ")})`,
  );
  return asked.join("\n") || message;
}

/** An event in a few words. Null for bookkeeping, which would crowd out what the agent did. */
function describeEvent({ type, data }: AgentEvent, cwd: string): Line | null {
  switch (type) {
    case "turn":
      return [["prompt ", "blue"], [data.task]];
    case "message":
      return [["said ", "green"], [data.text]];
    case "tool_call":
      return [[`${data.name} `, "cyan"], [mainArgument(data.input, cwd)]];
    case "tool_result":
      return data.is_error ? [["tool failed ", "red"], [data.output]] : null;
    case "denied":
      return [[`denied ${data.tool} `, "red"], [mainArgument(data.input, cwd)]];
    case "blocked":
      return [[data.kind === "question" ? "asked " : "blocked ", "yellow"], [data.message]];
    case "answer":
      return [["answered ", "blue"], [`by ${data.from}`]];
    case "mail":
      return [["mail ", "blue"], [`from ${data.from}: ${data.state}`]];
    case "notice":
      return [["notice ", "yellow"], [data.message]];
    case "hook_failed":
      return [["hook ", "red"], [data.message]];
    case "retry":
      return [["retry ", "yellow"], [data.reason]];
    case "deferred":
      return [["deferred ", "yellow"], [`until ${data.until}`]];
    case "transient_retry":
      return [[`retry ${data.number} `, "yellow"], [data.message]];
    case "fallback":
      return [[`fell back to ${data.to} `, "yellow"], [data.message]];
    case "mode":
      return [["permissions ", "blue"], [data.permissions]];
    case "restored":
      return [
        [data.undone ? "undone " : "put back ", "blue"],
        [`${data.turns.length === 1 ? "turn" : "turns"} ${data.turns.join(", ")}`],
      ];
    case "landed":
      return [["landed ", "green"], [`in ${data.into} at ${data.commit.slice(0, 8)}`]];
    case "outcome":
      return [[`turn ${data.status}`, data.error ? "red" : "green"]];
    default:
      return null;
  }
}

/** A tool's first text argument is nearly always its command, file or query. */
function mainArgument(input: unknown, cwd: string): string {
  const texts = typeof input === "string" ? [input] : Object.values(Object(input));
  const text = texts.find((value) => typeof value === "string") ?? JSON.stringify(input ?? {});
  return text.startsWith(`${cwd}/`) ? text.slice(cwd.length + 1) : text;
}
