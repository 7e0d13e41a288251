import { z } from "zod/v3";
import { parseJson } from "../../os/lines.js";
import { settlesWithin } from "../../os/time.js";
import { outputOf } from "../errand.js";
import type { Installation, Probe } from "../provider.js";
import { Connection, QUIET_ARGS } from "./connection.js";
import { EFFORTS } from "./settings.js";

const PROBE_MS = 15_000;

const authSchema = z.object({ loggedIn: z.boolean() });
const modelsSchema = z.object({
  models: z.array(z.object({ value: z.string(), supportedEffortLevels: z.array(z.string()).default([]) })),
});

export async function probe(installation: Installation): Promise<Probe> {
  const [version, auth, models] = await Promise.all([
    outputOf(installation, ["--version"], PROBE_MS),
    outputOf(installation, ["auth", "status"], PROBE_MS),
    listModels(installation),
  ]);
  return {
    version: /\d+\.\d+\.\d+/.exec(version)?.[0] ?? null,
    loggedIn: authSchema.safeParse(parseJson(auth)).data?.loggedIn ?? null,
    models,
    efforts: EFFORTS,
  };
}

async function listModels(installation: Installation): Promise<Probe["models"]> {
  const connection = new Connection(installation, [...QUIET_ARGS, "--no-session-persistence"], () => {});
  const initialized = connection.request("initialize");
  await settlesWithin(initialized, PROBE_MS);
  const reply = await Promise.race([initialized, null]);
  await connection.process.stop({ busy: reply === null });
  const models = modelsSchema.safeParse(reply?.response).data?.models;
  return (
    models?.map(({ value: id, supportedEffortLevels: efforts }) => ({ id, default: id === "default", efforts })) ?? null
  );
}
