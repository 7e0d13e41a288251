import { z } from "zod/v3";
import { errorOf } from "../../contract/errors.js";
import { documentsIn } from "../../os/json/printed.js";
import { exitFailure } from "../shared/endings.js";
import type { Installation, Probe, TranscriptSource } from "../shared/provider.js";
import { outputOf, versionOf } from "../shared/standalone.js";
import { Connection, PROBE_MS, QUIET_ARGS, requestOnce } from "./protocol/connection.js";
import type { RecordOf } from "./protocol/records.js";
import { EFFORTS } from "./settings/supported.js";
import { sessionGone } from "./turn/endings.js";

// The uses of Claude outside any turn: a probe and a fork.

const VERSION_LINE = /(\d+\.\d+\.\d+\S*) \(Claude Code\)/;

/** On Bedrock, Vertex or Foundry, Claude says that it is logged in without looking for credentials. */
const authSchema = z
  .object({ loggedIn: z.boolean(), authMethod: z.string().optional() })
  .transform(({ loggedIn, authMethod }) => ({ loggedIn: authMethod === "third_party" ? null : loggedIn }));
const modelsSchema = z.object({
  models: z.array(z.object({ value: z.string(), supportedEffortLevels: z.array(z.string()).default([]) })),
});

export async function probe(installation: Installation): Promise<Probe> {
  const [version, auth, reply] = await Promise.all([
    versionOf(installation, VERSION_LINE, PROBE_MS),
    outputOf(installation, ["auth", "status"], PROBE_MS),
    requestOnce(installation, "initialize"),
  ]);
  const models = modelsSchema.safeParse(reply?.response).data?.models;
  return {
    version,
    loggedIn: documentsIn(auth, authSchema)[0]?.loggedIn ?? null,
    models:
      models?.map(({ value: id, supportedEffortLevels: efforts }) => ({ id, default: id === "default", efforts })) ??
      null,
    efforts: EFFORTS,
  };
}

export async function fork(source: TranscriptSource): Promise<string> {
  const seen: { id?: string; result?: RecordOf<"result"> } = {};
  const args = [...QUIET_ARGS, `--resume=${source.sessionId}`, "--fork-session"];
  const { process } = new Connection(source, args, (record) => {
    if (record.type === "system" && record.subtype === "init") seen.id = record.session_id;
    if (record.type === "result") seen.result = record;
  });
  // Claude saves a fork at its first message. This one says nothing and starts no model request.
  process.write({ type: "user", shouldQuery: false, message: { role: "user", content: [] } });
  process.endInput();
  const exit = await process.exited;
  if (seen.id && seen.result?.is_error === false) return seen.id;
  throw errorOf(sessionGone(seen.result?.errors.join("\n") ?? "") ?? exitFailure("claude", exit));
}
