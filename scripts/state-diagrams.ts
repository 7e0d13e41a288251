import { readFileSync } from "node:fs";
import { AGENT_MOVES } from "../src/core/states/agent.js";
import type { Move } from "../src/core/states/move.js";
import { RUN_MOVES } from "../src/core/states/run.js";
import { TURN_MOVES } from "../src/core/states/turn.js";

export const ARCHITECTURE = "docs/architecture.md";

const MACHINES: Record<string, { first: string; moves: Record<string, Move<string>> }> = {
  turn: { first: "queued", moves: TURN_MOVES },
  agent: { first: "idle", moves: AGENT_MOVES },
  run: { first: "queued", moves: RUN_MOVES },
};

/** The page, with what stands between each pair of `<!-- states: NAME -->` and `<!-- end -->` written anew. */
export function architecturePage(): string {
  return readFileSync(ARCHITECTURE, "utf8").replace(
    /(<!-- states: (\w+) -->).*?(<!-- end -->)/gs,
    (_whole, open: string, name: string, close: string) => [open, ...diagramAndTable(name), close].join("\n\n"),
  );
}

function diagramAndTable(name: string): string[] {
  const machine = MACHINES[name];
  if (!machine) throw new Error(`${ARCHITECTURE} names no state table: ${name}`);
  const moves = Object.entries(machine.moves);
  const labels = new Map<string, string[]>();
  for (const [move, { from, to }] of moves) {
    for (const edge of from.filter((status) => status !== to).map((status) => `${status} --> ${to}`))
      labels.set(edge, [...(labels.get(edge) ?? []), move]);
  }
  const edges = [`[*] --> ${machine.first}`, ...[...labels].map(([edge, names]) => `${edge}: ${names.join(", ")}`)];
  return [
    ["```mermaid", "stateDiagram-v2", ...edges.map((edge) => `  ${edge}`), "```"].join("\n"),
    table([
      ["Move", "From", "To", "When"],
      ...moves.map(([move, { from, to, when }]) => [`\`${move}\``, from.join(", "), to, when]),
    ]),
  ];
}

/** Padded as the formatter would pad it. */
function table([head = [], ...rows]: string[][]): string {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column]?.length ?? 0)));
  const line = (cells: string[]): string => `| ${cells.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}
