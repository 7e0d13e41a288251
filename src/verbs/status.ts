import { z } from "zod/v3";
import { resultKind, timeSchema } from "../contract/envelope.js";
import { AGENT_STATUSES } from "../contract/vocabulary.js";
import { orcrVersion } from "../os/programs.js";
import { isoTime } from "../os/time.js";
import { findCommand, offeredProviders } from "../providers/registry.js";
import { STORE_VERSION } from "../store/migrate.js";
import { defineVerb } from "./shared/verb.js";

const statusResult = resultKind("status", () =>
  z.object({
    version: z.string(),
    home: z.string(),
    store: z.object({ path: z.string(), version: z.number().int() }),
    caller: z.object({ id: z.string().nullable(), path: z.string(), scope: z.string(), sandboxed: z.boolean() }),
    counts: z.record(z.number().int()).describe("Agents by status."),
    slots: z.object({ used: z.number().int(), max: z.number().int() }),
    next_deadline: timeSchema.nullable(),
    providers: z.record(z.boolean()).describe("Whether each is installed."),
    advice: z
      .array(z.object({ problem: z.string(), fix: z.string() }))
      .describe("What is missing, and how to mend it."),
  }),
);

export default defineVerb({
  summary: "Show the state of this ORCR_HOME, and what is missing.",
  examples: [["Check a new machine", "orcr status | jq .result.advice"]],
  input: {},
  results: [statusResult],
  errors: [],
  async run(_input, context) {
    const { runtime, caller, env } = await context.connect();
    const { store, home, config, sandboxed } = runtime;
    const offered = offeredProviders(config, env);
    const missing = offered.filter((provider) => !findCommand(provider, config, env));
    const needed = missing.filter(({ name }) => missing.length === offered.length || name === config.default_provider);
    const counts = new Map(store.agents.countByStatus().map(({ status, count }) => [status, count]));
    return {
      result: {
        version: orcrVersion(),
        home: home.root,
        store: { path: home.store, version: STORE_VERSION },
        caller: { id: caller.node?.id ?? null, path: caller.address, scope: caller.scope, sandboxed },
        counts: Object.fromEntries(AGENT_STATUSES.map((status) => [status, counts.get(status) ?? 0])),
        slots: { used: store.turns.slotsInUse(), max: config.max_live },
        next_deadline: isoTime(store.schedule.nextDeadline()),
        providers: Object.fromEntries(offered.map((provider) => [provider.name, !missing.includes(provider)])),
        advice: needed.map(({ name, installHint }) => ({ problem: `${name} is not installed.`, fix: installHint })),
      },
    };
  },
});
