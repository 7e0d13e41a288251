import { treeResult } from "../contract/tree.js";
import { ENDED_LIMIT, LINGER_MINUTES, TreeReader } from "../services/tree/reader.js";
import { TRUNCATED, treeText } from "../services/tree/table.js";
import { pattern, toggle } from "./shared/inputs.js";
import { defineVerb } from "./shared/verb.js";

export default defineVerb({
  summary: "Watch the tree of agents, runs and loops, and act on them.",
  details:
    "On a terminal it is live, and `?` lists its keys. In a pipe it prints the tree once, as text; `--json` " +
    `gives an envelope. What has ended stays for ${LINGER_MINUTES} minutes.`,
  examples: [
    ["Watch everything", "orcr top"],
    ["Print one branch", "orcr top review --once"],
  ],
  input: {
    pattern: pattern.describe("A path, with all below it, or a pattern: * is one segment, ** any number."),
    all: toggle.describe(`Also show what ended longer ago, up to ${ENDED_LIMIT}.`),
    once: toggle.describe("Print the tree as text and exit."),
  },
  positionals: ["pattern"],
  results: [treeResult],
  errors: ["ambiguous"],
  async run({ once, ...options }, context) {
    const call = await context.connect();
    const { terminal } = context;
    if (terminal && !terminal.json && !once && terminal.isInteractive()) {
      await terminal.show("top", call, options);
      return null;
    }
    const tree = new TreeReader(call, options).read();
    if (tree.truncated) call.warn(TRUNCATED);
    if (!terminal || terminal.json) return { result: tree };
    terminal.print(treeText(tree, options.pattern));
    return null;
  },
});
