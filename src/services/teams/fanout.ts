import { z } from "zod/v3";
import { type ReportOf, resultKind } from "../../contract/envelope.js";
import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { turnSchema } from "../../contract/turn.js";
import type { Environment } from "../../os/environment.js";
import type { Connectable } from "../runtime/call.js";
import type { AgentRequest, TurnCall } from "../start/draft.js";
import { describeTotals, runTeam, summarySchema } from "./run-team.js";
import { fillTemplate, hasPlaceholder, textFor } from "./template.js";

// An item fills in the prompt and nothing else. A check gets it in variables, so that a shell never reads it as code.

const CHECK_HINT =
  `Use "$ORCR_ITEM" and "$ORCR_INDEX", as in --check '! grep -q TODO "$ORCR_ITEM"'. An object is JSON: ` +
  "printenv ORCR_ITEM | jq -r .field. For braces that are meant as they are, put empty quotes after the first.";
const FLAG_HINT =
  "Only the prompt is filled in. Say there what differs from item to item. Each agent's path ends in its index. " +
  "For braces that are meant as they are, put a space inside them.";

export const fanoutResult = resultKind("fanout", () => ({
  path: z.string().describe("Its agents are at <path>/<index>."),
  items: z.array(z.object({ index: z.number().int(), item: z.unknown(), turn: turnSchema })),
  ...summarySchema.schema.shape,
}));

/** Starts one agent for each item, with the item filled into the turn's prompt, and waits for them all. */
export async function fanOut(
  context: Connectable,
  agent: AgentRequest,
  turn: TurnCall,
  items: unknown[],
  options: { allowEmpty?: boolean; concurrency?: number; failFast?: boolean; wait?: number; appendix: string },
): ReportOf<typeof fanoutResult> {
  if (items.length === 0 && !options.allowEmpty) {
    throw new OrcrError("invalid_input", "There are no items.", {
      hint: "Check the command that made the list. If none is fine, pass --allow-empty.",
    });
  }
  const { check } = turn.options;
  const members = fillTemplate(turn.prompt, items, options.appendix).map((prompt, index) => ({
    agent,
    prompt,
    itemVariables: check === null ? undefined : itemVariables(check, items[index], index, context.warn),
  }));
  if (!hasPlaceholder(turn.prompt, items[0]))
    context.warn("The prompt has no {item} or {index}, so every agent got the same.");

  const rules = { concurrency: options.concurrency ?? null, failFast: options.failFast ?? false };
  const team = { ...agent, stem: "fanout", members, turn, ...rules };
  const { path, turns, summary, cut, failure } = await runTeam(await context.connect(), team, options.wait ?? null);
  return {
    result: { path, items: turns.map((one, index) => ({ index, item: items[index], turn: one })), ...summary },
    error: cut ?? (failure && { ...failure, message: `${describeTotals(summary.totals)}. ${failure.message}` }),
  };
}

export function refusePlaceholder(flag: string, value: unknown): void {
  if ([value].flat().some((text) => typeof text === "string" && hasPlaceholder(withoutVariables(flag, text)))) {
    throw new OrcrError("invalid_input", `${flag} has a placeholder such as {item}, which is not filled in there.`, {
      hint: flag === "--check" ? CHECK_HINT : FLAG_HINT,
      details: { flag },
    });
  }
}

/**
 * Removes shell variables such as `${item}`, which are no placeholders. One that a check never sets stays, to be refused:
 * it would be empty, and `! grep TODO` with no file passes.
 */
function withoutVariables(flag: string, text: string): string {
  const isSet = (name: string): boolean => new RegExp(`(?<![\\w\${])${name}\\b`).test(text);
  return text.replace(/\$\{(\w+)/g, (opening, name: string) => (flag === "--check" && !isSet(name) ? opening : ""));
}

/** An item that no variable can hold is refused only if the check is seen to use it. */
function itemVariables(check: string, item: unknown, index: number, warn: (message: string) => void): Environment {
  const text = textFor("item", item, index);
  const ORCR_INDEX = String(index);
  if (Buffer.byteLength(text) <= LIMITS.item_variable_bytes && !text.includes("\0"))
    return { ORCR_ITEM: text, ORCR_INDEX };
  const misfit = `is over ${LIMITS.item_variable_bytes} bytes or has a NUL`;
  if (check.includes("ORCR_ITEM")) {
    throw new OrcrError("invalid_input", `Item ${index} ${misfit}, so ORCR_ITEM can't hold it.`, {
      hint: "Put the material in files and list those, or have the check find its item by ORCR_INDEX.",
      details: { index },
    });
  }
  warn(`The check gets no ORCR_ITEM for an item that ${misfit}.`);
  return { ORCR_INDEX };
}
