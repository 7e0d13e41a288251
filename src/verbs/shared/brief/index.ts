import type { z } from "zod/v3";
import type { Envelope } from "../../../contract/envelope.js";
import { AGENT_FORMS } from "./agents.js";
import type { BriefForm, Reader } from "./form.js";
import { INSTALLATION_FORMS } from "./installation.js";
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
