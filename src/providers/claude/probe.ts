import { z } from "zod/v3";
import { parseJson } from "../../os/lines.js";
import { settlesWithin } from "../../os/time.js";
import { outputOf } from "../errand.js";
import type { Installation, Probe } from "../provider.js";
import { Connection, QUIET_ARGS, type Reply } from "./connection.js";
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

/** Starts Claude for one control request, with no session and no model request. Null if it doesn't reply. */
export async function inquire(installation: Installation, subtype: string, args: string[] = []): Promise<Reply | null> {
  const connection = new Connection(installation, [...QUIET_ARGS, "--no-session-persistence", ...args], () => {});
  const asked = connection.request(subtype);
  await settlesWithin(asked, PROBE_MS);
  const reply = await Promise.race([asked, null]);
  await connection.process.stop({ busy: reply === null });
  return reply;
}

async function listModels(installation: Installation): Promise<Probe["models"]> {
  const reply = await inquire(installation, "initialize");
  const models = modelsSchema.safeParse(reply?.response).data?.models;
  return (
    models?.map(({ value: id, supportedEffortLevels: efforts }) => ({ id, default: id === "default", efforts })) ?? null
  );
}
