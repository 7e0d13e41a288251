import { OrcrError } from "../../contract/errors.js";
import {
  requireCapability,
  requirePrice,
  requireSettingsSupported,
  type Subject,
  unsupported,
} from "../../core/rights/support.js";
import { getProvider } from "../../providers/registry.js";
import { pasteProblem } from "../../sessions/pane/prompt-limits.js";
import type { Runtime } from "../runtime/runtime.js";

export interface Demands {
  budgeted: boolean;
  first?: { prompt: string; raw: boolean };
}

/** A prompt reaches the model whole or not at all, and a pane can't carry every text. */
export function requireCarried(runtime: Runtime, subject: Subject, text: string): void {
  const { pane } = getProvider(subject.provider, runtime.config);
  const problem = subject.host !== "headless" && pane && pasteProblem(text, pane);
  if (!problem) return;
  const hint = "Put the text in a file and name that in the prompt, or start the agent with --host headless.";
  throw unsupported(subject, `a prompt with ${problem}`, {}, hint);
}

/** Whether nothing that is asked of a new agent would be refused on its host. */
export function suits(runtime: Runtime, subject: Subject, { budgeted, first }: Demands): boolean {
  try {
    requireSettingsSupported(runtime, subject);
    if (budgeted) requirePrice(runtime, subject);
    if (first?.raw) requireCapability(runtime, subject, "raw", "--raw");
    requireCarried(runtime, subject, first?.prompt ?? "");
    return true;
  } catch (thrown) {
    if (thrown instanceof OrcrError) return false;
    throw thrown;
  }
}
