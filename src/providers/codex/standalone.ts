import { z } from "zod/v3";
import type { Installation, Probe, TranscriptSource } from "../shared/provider.js";
import { type AppServer, withServer } from "./protocol/app-server.js";
import { openedSchema } from "./protocol/notifications.js";
import { withOverrides } from "./settings/overrides.js";
import { reopen } from "./settings/thread.js";
import { untrusted } from "./settings/trust.js";

// The uses of Codex outside any turn: a probe and a fork.

const DEADLINE_MS = 15_000;

const accountSchema = z.object({ account: z.unknown(), requiresOpenaiAuth: z.boolean() });
const modelsSchema = z.object({
  data: z.array(
    z.object({
      model: z.string(),
      isDefault: z.boolean(),
      supportedReasoningEfforts: z.array(z.object({ reasoningEffort: z.string() })),
    }),
  ),
});

export async function probe(installation: Installation): Promise<Probe> {
  const found: Probe = { version: null, loggedIn: null, models: null, efforts: null };
  await withServer(installation, (server, userAgent) => ask(server, userAgent, found), DEADLINE_MS).catch(() => {});
  return found;
}

/** Fills in `found` as it goes, so that a call which fails or hangs costs only the later answers. */
async function ask(server: AppServer, userAgent: string, found: Probe): Promise<void> {
  found.version = /\/(\d\S*)/.exec(userAgent)?.[1] ?? null;

  const { account, requiresOpenaiAuth } = accountSchema.parse(await server.call("account/read", {}));
  // Whether another model provider accepts its key can't be known without a request.
  found.loggedIn = requiresOpenaiAuth ? Boolean(account) : null;

  found.models = modelsSchema.parse(await server.call("model/list", {})).data.map((model) => ({
    id: model.model,
    default: model.isDefault,
    efforts: model.supportedReasoningEfforts.map((option) => option.reasoningEffort),
  }));
  found.efforts = [...new Set(found.models.flatMap((model) => model.efforts))];
}

export function fork(source: TranscriptSource): Promise<string> {
  const { sessionId, cwd } = source;
  // A copy needs none of the project's programs.
  return withServer(withOverrides(source, { projects: untrusted(cwd) }), async (server) => {
    // With a writable sandbox Codex might record trust in the user's config.toml.
    const { thread } = openedSchema.parse(await reopen(server, "fork", sessionId, { cwd, sandbox: "read-only" }));
    // It inherits a task's name, and other clients would list the two alike.
    if (thread.name) await server.call("thread/name/set", { threadId: thread.id, name: `${thread.name} (fork)` });
    return thread.id;
  });
}
