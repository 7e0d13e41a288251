import { z } from "zod/v3";
import type { Installation, Probe } from "../shared/provider.js";
import { type AppServer, withServer } from "./protocol/app-server.js";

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
