import type { Runtime } from "../../agents/runtime.js";
import { agentView } from "../../agents/views.js";
import type { Blocked } from "../../contract/blocked.js";
import { plural } from "../../tree/format.js";
import { type Line, plainText, type Style } from "../../tree/line.js";
import { entriesBelow, type Row } from "../../tree/rows.js";
import { tally, totalCost } from "../../tree/summary.js";
import { describeEvent } from "./events.js";

const EVENTS_READ = 100;

/** Left out if it has no text. */
export type Fact = [label: string, text: string | null | undefined, style?: Style];

export interface Facts {
  note: string;
  /** The most pressing first. */
  facts: Fact[];
  /** Oldest first. */
  events: { at: number; line: Line }[];
}

/** What there is to know of a row. */
export function factsOf(runtime: Runtime, row: Row): Facts {
  const { store } = runtime;
  const found = store.agents.find(row.key);
  if (!found) return folderFacts(row);
  const agent = agentView(runtime, found);
  const turn = store.turns.newestOf(agent.id);
  const { input_tokens, output_tokens } = agent.usage;
  const tokens = input_tokens !== null && output_tokens !== null && `${input_tokens + output_tokens} tokens`;
  const note = [agent.model, agent.host, agent.permissions, plural(agent.turn_count, "turn"), tokens];
  const children = store.nodes.childrenOf(agent.id).map(({ path }) => path);
  return {
    note: note.filter(Boolean).join(" · "),
    facts: [
      ["Question", turn?.blocked && question(turn.blocked), "yellow"],
      ["Error", turn?.error && `${turn.error.message}\n${turn.error.hint ?? ""}`, "red"],
      ["Task", agent.task],
      ["Answer", turn?.status === "completed" ? turn.text : null],
      ["Files", agent.files_changed.join(", ")],
      ["Parent", agent.parent_path, "magenta"],
      ["Children", children.join(", "), "magenta"],
    ],
    events: store.events.latestOf(agent.id, EVENTS_READ).flatMap((event) => {
      const line = describeEvent(event, agent.cwd ?? "");
      return line ? [{ at: Date.parse(event.at), line }] : [];
    }),
  };
}

function folderFacts(row: Row): Facts {
  const entries = entriesBelow(row);
  const facts: Fact[] = [
    ["Agents", plainText(tally(entries))],
    ["Cost", totalCost(entries)],
  ];
  return { note: "", facts, events: [] };
}

function question({ message, questions }: Blocked): string {
  const asked = questions.map(({ text, options }) =>
    options.length === 0 ? text : `${text} (${options.map(({ label }) => label).join(" | ")})`,
  );
  return asked.join("\n") || message;
}
