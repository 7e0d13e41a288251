import { extname } from "node:path";
import { z } from "zod/v3";
import { LIMITS } from "../contract/limits.js";
import { fanOut, fanoutResult, refusePlaceholder } from "../services/teams/fanout.js";
import { ITEM_FORMATS, type List } from "../services/teams/items/list.js";
import { fieldsIn } from "../services/teams/template.js";
import { agentInput, agentRequest, endingWithTurn, START_ERRORS } from "./shared/agent-input.js";
import { count, text, toggle } from "./shared/inputs.js";
import { flagOf } from "./shared/parameters.js";
import { promptInput, readAppendix, readBarePrompt } from "./shared/prompt-input.js";
import { TURN_ERRORS, teamInput, turnInput, turnRequest } from "./shared/turn-input.js";
import { readUserText } from "./shared/user-files.js";
import { type Context, defineVerb } from "./shared/verb.js";

/** The inputs that may contain `{item}`. In any other it is a mistake, since only the prompt is filled in. */
const MAY_HAVE_BRACES = ["prompt", "items", "key", "schema"];

export default defineVerb({
  summary: "Start one agent for each item of a list, and wait for them all.",
  details:
    "In the prompt, `{item}`, `{item.field}` and `{index}` (from 0) are filled in, and `--check` gets `ORCR_ITEM` and " +
    "`ORCR_INDEX`. `result.items` is in input order. " +
    "It is ok only if every turn completed, and one failure loses none of the rest. `--gc` defaults to `immediate`. " +
    "A signal interrupts the turns; if the verb is killed outright, they go on under the same limits.",
  examples: [
    ["Review each changed file", "git diff --name-only | orcr fanout --path review --items - -p 'Review {item}'"],
    [
      "Fix issues, four at a time, each in a worktree",
      "orcr fanout --items issues.json --worktree --concurrency 4 --key sweep -p 'Fix #{item.number}: {item.title}'",
    ],
  ],
  input: {
    items: z
      .union([text, z.array(z.unknown())])
      .describe("A file of lines, CSV, JSON, YAML or Markdown, - for stdin, or a JSON array itself."),
    itemsFormat: z
      .enum(ITEM_FORMATS)
      .optional()
      .describe("How to read them, if their looks don't say. A table has a header, and rows have none."),
    ...promptInput,
    concurrency: count.optional().describe("Run at most this many at once. max_live applies too."),
    failFast: toggle.describe("Interrupt the rest as soon as one turn fails or blocks."),
    allowEmpty: toggle.describe("Succeed when there are no items."),
    ...agentInput,
    ...turnInput,
    ...teamInput,
  },
  positionals: ["prompt"],
  results: [fanoutResult],
  errors: [...START_ERRORS, ...TURN_ERRORS],
  streams: "turns",
  async run(input, context) {
    for (const [key, value] of Object.entries(input))
      if (!MAY_HAVE_BRACES.includes(key)) refusePlaceholder(flagOf(key), value);
    const agent = await agentRequest(endingWithTurn(input), context);
    const turn = await turnRequest(input, await readBarePrompt(input, context), context);
    const items = await readItems(input.items, { format: input.itemsFormat, fields: fieldsIn(turn.prompt) }, context);
    return fanOut(context, agent, turn, items, { ...input, appendix: await readAppendix(input, turn.prompt, context) });
  },
});

async function readItems(
  given: string | unknown[],
  clues: Pick<List, "format" | "fields">,
  context: Context,
): Promise<unknown[]> {
  if (typeof given !== "string") return given;
  const isInline = /^\s*(\[.*\]|\{\s*".*\})\s*$/s.test(given);
  const text = isInline ? given : await readUserText(given, "the items", LIMITS.prompt_bytes, context);
  const { parseItems } = await import("../services/teams/items/index.js");
  return parseItems({ text, label: extname(given).slice(1).toLowerCase(), ...clues, warn: context.warn });
}
