import { isDeepStrictEqual } from "node:util";
import type { Config } from "../../config/defaults.js";
import type { Price } from "../../config/schema.js";
import { ROWS } from "../../config/settings.js";
import { OrcrError } from "../../contract/errors.js";
import type { Capability } from "../../contract/vocabulary.js";
import type { AgentRow } from "../../store/agents.js";
import type { ProviderFacts, View } from "../transaction/tx.js";

// A setting that a provider can't honour is refused before anything starts, never dropped.

export type Subject = Pick<AgentRow, "provider" | "host" | "settings">;

export function can(view: View, subject: Subject, capability: Capability): boolean {
  return supportOf(view, subject)?.capabilities.includes(capability) ?? false;
}

/** `what` completes "doesn't support …". */
export function requireCapability(view: View, subject: Subject, capability: Capability, what: string): void {
  if (!can(view, subject, capability)) throw unsupported(subject, what, { capability });
}

export function requireSettingsSupported(view: View, subject: Subject): void {
  for (const [name, { flag, rules }] of ROWS) {
    if (rules.needs && !isDeepStrictEqual(subject.settings[name], flag.default))
      requireCapability(view, subject, rules.needs[0], rules.needs[1]);
  }
  const { permissions, allowed_tools } = subject.settings;
  const provider = view.provider(subject.provider, view.config);
  const levels = supportOf(view, subject)?.permissions ?? [];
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

/** Refuses a budget for an agent whose cost can't be counted. */
export function requirePrice(view: View, subject: Subject): void {
  const priced = priceOf(view.config, subject.provider, subject.settings.model) !== null;
  if (can(view, subject, "cost") || (priced && can(view, subject, "usage"))) return;
  const hint = `Set providers.${subject.provider}.prices in config, for the --model that you pass or for "*".`;
  throw unsupported(subject, "a budget, since it reports no cost", { capability: "cost" }, hint);
}

export function priceOf(config: Config, provider: string, model: string | null): Price | null {
  const prices = new Map(Object.entries(config.providers[provider]?.prices ?? {}));
  return prices.get(model ?? "*") ?? prices.get("*") ?? null;
}

export function unsupported({ provider, host }: Subject, what: string, details: object, hint?: string): OrcrError {
  return new OrcrError("unsupported", `${provider} on ${host} doesn't support ${what}.`, {
    hint: hint ?? "Leave that out, or pick a provider and host that have it: `orcr providers` shows what each can do.",
    details: { provider, host, ...details },
  });
}

function supportOf({ provider, config }: View, subject: Subject): ProviderFacts["pane"] {
  return provider(subject.provider, config)[subject.host === "headless" ? "headless" : "pane"];
}
