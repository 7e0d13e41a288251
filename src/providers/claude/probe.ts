import { z } from "zod/v3";
import { parseJson } from "../../os/json.js";
import type { Installation, Probe } from "../shared/provider.js";
import { outputOf } from "../shared/standalone.js";
import { PROBE_MS, requestOnce } from "./protocol/connection.js";
import { EFFORTS } from "./settings/supported.js";

const authSchema = z.object({ loggedIn: z.boolean() });
const modelsSchema = z.object({
  models: z.array(z.object({ value: z.string(), supportedEffortLevels: z.array(z.string()).default([]) })),
});

export async function probe(installation: Installation): Promise<Probe> {
  const [version, auth, reply] = await Promise.all([
    outputOf(installation, ["--version"], PROBE_MS),
    outputOf(installation, ["auth", "status"], PROBE_MS),
    requestOnce(installation, "initialize"),
  ]);
  const models = modelsSchema.safeParse(reply?.response).data?.models;
  return {
    version: /\d+\.\d+\.\d+/.exec(version)?.[0] ?? null,
    loggedIn: authSchema.safeParse(parseJson(auth)).data?.loggedIn ?? null,
    models:
      models?.map(({ value: id, supportedEffortLevels: efforts }) => ({ id, default: id === "default", efforts })) ??
      null,
    efforts: EFFORTS,
  };
}
