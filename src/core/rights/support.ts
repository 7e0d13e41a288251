import { isDeepStrictEqual } from "node:util";
import type { Config } from "../../config/defaults.js";
import type { Price } from "../../config/schema.js";
import { ROWS } from "../../config/settings.js";
import { OrcrError } from "../../contract/errors.js";
import type { Capability } from "../../contract/vocabulary.js";
import { getProvider } from "../../providers/registry.js";
import { supportOn } from "../../sessions/hosts.js";
import { pasteProblem } from "../../sessions/pane/prompt-limits.js";
import type { AgentRow } from "../../store/agents.js";

// A setting that a provider can't honour is refused before anything starts, never dropped.

export type Subject = Pick<AgentRow, "provider" | "host" | "settings">;

export interface Demands {
  budgeted: boolean;
  first?: { prompt: string; raw: boolean };
}

export function can(config: Config, { provider, host }: Subject, capability: Capability): boolean {
  return supportOn(getProvider(provider, config), host)?.capabilities.includes(capability) ?? false;
}

/** `what` completes "doesn't support …". */
export function requireCapability(config: Config, subject: Subject, capability: Capability, what: string): void {
  if (!can(config, subject, capability)) throw unsupported(subject, what, { capability });
}

export function requireSettingsSupported(config: Config, subject: Subject): void {
  for (const [name, { flag, rules }] of ROWS) {
    if (rules.needs && !isDeepStrictEqual(subject.settings[name], flag.default))
      requireCapability(config, subject, rules.needs[0], rules.needs[1]);
  }
  const { permissions, allowed_tools } = subject.settings;
  const provider = getProvider(subject.provider, config);
  const levels = supportOn(provider, subject.host)?.permissions ?? [];
  if (!levels.includes(permissions)) {
    throw unsupported(
      subject,
      `${permissions} permissions`,
      { permissions: levels },
      `Pass --permissions ${levels.join(" or ")}.`,
    );
  }
  const refusal = provider.refuses?.({ ...subject.settings, allowedTools: allowed_tools });
  if (refusal) throw new OrcrError("unsupported", refusal.message, { hint: refusal.hint });
}

/** A budget that can't be counted would be no limit at all. */
export function requirePrice(config: Config, subject: Subject): void {
  const priced = priceOf(config, subject.provider, subject.settings.model) !== null;
  if (can(config, subject, "cost") || (priced && can(config, subject, "usage"))) return;
  const hint = `Set providers.${subject.provider}.prices in config, for the --model that you pass or for "*".`;
  throw unsupported(subject, "a budget, since it reports no cost", { capability: "cost" }, hint);
}

export function priceOf(config: Config, provider: string, model: string | null): Price | null {
  const prices = new Map(Object.entries(config.providers[provider]?.prices ?? {}));
  return prices.get(model ?? "*") ?? prices.get("*") ?? null;
}

function unsupported({ provider, host }: Subject, what: string, details: object, hint?: string): OrcrError {
  return new OrcrError("unsupported", `${provider} on ${host} doesn't support ${what}.`, {
    hint: hint ?? "Leave that out, or pick a provider and host that have it: `orcr providers` shows what each can do.",
    details: { provider, host, ...details },
  });
}

/** A prompt reaches the model whole or not at all, and a pane can't carry every text. */
export function requireCarried(config: Config, subject: Subject, text: string): void {
  const { pane } = getProvider(subject.provider, config);
  const problem = subject.host !== "headless" && pane && pasteProblem(text, pane);
  if (!problem) return;
  const hint = "Put the text in a file and name that in the prompt, or start the agent with --host headless.";
  throw unsupported(subject, `a prompt with ${problem}`, {}, hint);
}

/** Whether nothing that is asked of a new agent would be refused on its host. */
export function suits(config: Config, subject: Subject, { budgeted, first }: Demands): boolean {
  try {
    requireSettingsSupported(config, subject);
    if (budgeted) requirePrice(config, subject);
    if (first?.raw) requireCapability(config, subject, "raw", "--raw");
    requireCarried(config, subject, first?.prompt ?? "");
    return true;
  } catch (thrown) {
    if (thrown instanceof OrcrError) return false;
    throw thrown;
  }
}
