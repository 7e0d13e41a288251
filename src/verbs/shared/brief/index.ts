import type { z } from "zod/v3";
import type { Agent } from "../../../contract/agent.js";
import type { Envelope } from "../../../contract/envelope.js";
import { age } from "../../../services/tree/format.js";
import { AGENT_FORMS } from "./agents.js";
import type { BriefForm, Reader } from "./form.js";
import { INSTALLATION_FORMS } from "./installation.js";
import { briefAgent } from "./parts.js";
import { RUN_FORMS } from "./runs.js";

/** By the kind of the full result. A kind that has no form here is small already, and is its own brief form. */
export const BRIEF_FORMS: Record<string, BriefForm<never>> = { ...AGENT_FORMS, ...RUN_FORMS, ...INSTALLATION_FORMS };

/** The schemas of the brief results, by their own kinds. */
export function briefSchemas(): Record<string, z.ZodTypeAny> {
  return Object.fromEntries(Object.entries(BRIEF_FORMS).map(([kind, { schema }]) => [`${kind}_brief`, schema]));
}

/** The same envelope, with only what a caller acts on in its result. It must have been redacted, as a cut may split a secret. */
export function briefEnvelope(envelope: Envelope, reader: Reader): Envelope {
  const form = BRIEF_FORMS[envelope.kind];
  if (!form) return envelope;
  return { ...envelope, kind: `${envelope.kind}_brief`, result: form.of(envelope.result as never, reader) };
}

/** What a person is shown: the brief form, and more of the agents that they list or inspect. It is never printed as JSON. */
export function detailedEnvelope(envelope: Envelope, reader: Reader): Envelope {
  const brief = briefEnvelope(envelope, reader);
  const { agent, agents = [] } = (envelope.result ?? {}) as { agent?: Agent; agents?: Agent[] };
  if (envelope.kind === "inspection") return { ...brief, result: { ...(brief.result as object), agent } };
  if (envelope.kind !== "agents") return brief;
  const rows = agents.map((one) => {
    const { task, ...head } = briefAgent(one, reader);
    const since = one.created_at && age(Date.now() - Date.parse(one.created_at));
    return { ...head, age: since, cost_usd: one.usage.cost_usd, task };
  });
  return { ...brief, result: { agents: rows } };
}
