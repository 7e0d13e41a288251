import type { agentsResult } from "../../../contract/agent.js";
import type { Envelope } from "../../../contract/envelope.js";
import { age } from "../../../contract/styled-text.js";
import type { inspectionResult } from "../../../services/agents/inspect.js";
import type { undoResult } from "../../../services/changes/undo.js";
import type { usageResult } from "../../../services/logs/usage.js";
import { type FullOf, type Reader, unlessEmpty } from "./form.js";
import { briefEnvelope } from "./index.js";
import { spending } from "./installation.js";
import { briefAgent } from "./parts.js";

/** Where a person wants more than an agent does, or other words. By kind, each gives keys that replace the brief form's. */
const DETAILS: Record<string, (result: never, reader: Reader) => object> = {
  inspection: ({ agent }: FullOf<typeof inspectionResult>) => ({
    // During a turn, an empty list doesn't mean that nothing has changed.
    agent: { ...agent, files_changed: unlessEmpty(agent.files_changed) },
  }),
  agents({ agents }: FullOf<typeof agentsResult>, reader) {
    if (agents.length === 0)
      return { agents: undefined, text: "No agents.", hint: "`orcr agent ls --all` also lists those that have ended." };
    const rows = agents.map((agent) => {
      const { task, ...head } = briefAgent(agent, reader);
      const since = agent.created_at && age(Date.now() - Date.parse(agent.created_at));
      return { ...head, age: since, cost_usd: agent.usage.cost_usd, task };
    });
    return { agents: rows };
  },
  undo: ({ redo, turns }: FullOf<typeof undoResult>) => ({
    turns: undefined,
    [redo ? "redone" : "undone"]: turns.map((number) => `turn ${number}`),
  }),
  usage_report: ({ by, groups, turns, total }: FullOf<typeof usageResult>) => ({
    groups: [...groups, { key: "total", turns, usage: total }].map(({ key, turns, usage }) => ({
      [by]: key,
      ...spending(turns, usage),
    })),
    total: undefined,
  }),
};

/** What a person is shown, as text or Markdown. It has no schema, and is never printed as JSON. */
export function envelopeForPerson(envelope: Envelope, reader: Reader): Envelope {
  const brief = briefEnvelope(envelope, reader);
  if (brief.result === null) return brief;
  const details = DETAILS[envelope.kind]?.(envelope.result as never, reader);
  const replayed = (envelope.result as { replayed?: boolean }).replayed || undefined;
  return { ...brief, result: { ...brief.result, ...details, replayed } };
}
