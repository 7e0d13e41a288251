import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import type { Environment } from "../../os/environment.js";
import { hasPlaceholder, textFor } from "./template.js";

// An item fills in the prompt and nothing else. A check gets it in variables, so that a shell never reads it as code.

const CHECK_HINT =
  `Use "$ORCR_ITEM" and "$ORCR_INDEX", as in --check '! grep -q TODO "$ORCR_ITEM"'. An object is JSON: ` +
  "printenv ORCR_ITEM | jq -r .field. For braces that are meant as they are, put empty quotes after the first.";
const FLAG_HINT =
  "Only the prompt is filled in. Say there what differs from item to item. Each agent's path ends in its index. " +
  "For braces that are meant as they are, put a space inside them.";

export function refusePlaceholder(flag: string, value: unknown): void {
  if ([value].flat().some((text) => typeof text === "string" && hasPlaceholder(withoutVariables(flag, text)))) {
    throw new OrcrError("invalid_input", `${flag} has a placeholder such as {item}, which is not filled in there.`, {
      hint: flag === "--check" ? CHECK_HINT : FLAG_HINT,
      details: { flag },
    });
  }
}

/**
 * With a dollar sign before them, braces are a shell's own. In a check that never sets the variable they would come to
 * nothing, and `! grep TODO` with no file passes.
 */
function withoutVariables(flag: string, text: string): string {
  const isSet = (name: string): boolean => new RegExp(`(?<![\\w\${])${name}\\b`).test(text);
  return text.replace(/\$\{(\w+)/g, (opening, name: string) => (flag === "--check" && !isSet(name) ? opening : ""));
}

/** An item that no variable can hold is refused only if the check is seen to use it. */
export function itemVariables(
  check: string,
  item: unknown,
  index: number,
  warn: (message: string) => void,
): Environment {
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
