import { isDeepStrictEqual } from "node:util";
import type { Config } from "../../config/defaults.js";
import type { Price } from "../../config/schema.js";
import { ROWS } from "../../config/settings.js";
import { errorOf, type Failure, failure, OrcrError } from "../../contract/errors.js";
import type { Capability } from "../../contract/vocabulary.js";
import { shellWords } from "../../os/shell.js";
import type { AgentRow } from "../../store/agents.js";
import type { ProviderFacts, ReadContext } from "../transaction/tx.js";

// A setting that a provider can't honour is refused before anything starts, never dropped.

export type Subject = Pick<AgentRow, "provider" | "host" | "settings">;

export function can(context: ReadContext, subject: Subject, capability: Capability): boolean {
  return supportOf(context, subject)?.capabilities.includes(capability) ?? false;
}

/** The name that its caller chose its provider by, also where the mock stands in for that. */
export function askedProvider({ provider, settings }: Subject): string {
  return settings.stands_for ?? provider;
}

/** `what` completes "doesn't support …". A mock that stands in for another provider takes what that one might. */
export function requireCapability(context: ReadContext, subject: Subject, capability: Capability, what: string): void {
  if (!subject.settings.mock_script && !can(context, subject, capability))
    throw unsupported(subject, what, { capability });
}

/** Throws `unsupported` unless the provider can hold the agent to all its settings. */
export function requireFit(context: ReadContext, subject: Subject, needs: { budget: boolean; images: boolean }): void {
  requireSettingsSupported(context, subject);
  if (needs.budget) requirePrice(context, subject);
  if (needs.images) requireCapability(context, subject, "image", "--image");
}

export function requireSettingsSupported(context: ReadContext, subject: Subject): void {
  for (const [name, { flag, rules }] of ROWS) {
    if (rules.needs && !isDeepStrictEqual(subject.settings[name], flag.default))
      requireCapability(context, subject, rules.needs[0], rules.needs[1]);
  }
  const { permissions, allowed_tools } = subject.settings;
  const provider = context.provider(subject.provider, context.config);
  const levels = supportOf(context, subject)?.permissions ?? [];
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

/** Refuses a budget for an agent whose cost can't be counted, as far as that is known before it starts. */
export function requirePrice(context: ReadContext, subject: Subject): void {
  const { model } = subject.settings;
  if (!mayHavePrice(context, subject, model)) throw errorOf(noPriceFailure(context, subject, model));
}

/** False if it is certain, before any request, that the use of this model won't have a cost. */
export function mayHavePrice(context: ReadContext, subject: Subject, model: string | null): boolean {
  if (!can(context, subject, "usage")) return false;
  if (priceOf(context.config, subject, model)) return true;
  if (!can(context, subject, "cost")) return false;
  return model === null || (context.provider(subject.provider, context.config).hasPrice?.(model) ?? true);
}

export function noPriceFailure(context: ReadContext, subject: Subject, model: string | null): Failure {
  const { provider, host } = subject;
  if (!can(context, subject, "usage"))
    return unsupported(subject, "a budget, since it reports no tokens", { capability: "cost" }).failure;
  const what = model === null ? `the model of ${provider}` : `${model} on ${provider}`;
  const key = shellWords(`providers.${provider}.prices.${model ?? "*"}`);
  return failure("unsupported", `A budget can't be counted, since orcr has no price for ${what}.`, {
    hint: `Pick another --model, or give this one's dollars a million tokens: orcr config set ${key} '{"input": N, "output": N}'`,
    details: { provider, host, capability: "cost", model },
  });
}

/** Config's price for a model that answered. The one that the session opened with may go by its `--model`, an alias. */
export function priceOf(
  config: Config,
  { provider, settings, reported_model = null }: Subject & Partial<Pick<AgentRow, "reported_model">>,
  model: string | null,
): Price | null {
  const prices = new Map<string | null, Price>(Object.entries(config.providers[provider]?.prices ?? {}));
  const isAsked = reported_model === null || model === reported_model;
  return prices.get(model) ?? (isAsked ? prices.get(settings.model) : null) ?? prices.get("*") ?? null;
}

export function unsupported({ provider, host }: Subject, what: string, details: object, hint?: string): OrcrError {
  return new OrcrError("unsupported", `${provider} on ${host} doesn't support ${what}.`, {
    hint: hint ?? "Leave that out, or pick a provider and host that have it: `orcr providers` shows what each can do.",
    details: { provider, host, ...details },
  });
}

function supportOf({ provider, config }: ReadContext, subject: Subject): ProviderFacts["pane"] {
  return provider(subject.provider, config)[subject.host === "headless" ? "headless" : "pane"];
}
