import { OrcrError } from "../../contract/errors.js";
import { redactorOf } from "../../core/secrets/redaction.js";
import { fromBytePath } from "../../os/byte-paths.js";
import type { AgentRow } from "../../store/agents.js";
import { sourceOf } from "../logs/transcripts.js";
import type { Call } from "../runtime/call.js";
import { type ExportedAgent, versionsIn } from "./file.js";

const ESCAPE = /\\(?:u[0-9a-f]{4}|["\\/bfnrt])/g;

const [IN_KEY, IN_SESSION] = ["its --key", "its session"];

/** What to do if every secret is in that one place. */
const HINTS: Record<string, string> = {
  [IN_KEY]:
    "A variable with a name such as CACHE_KEY counts as a secret. If this one is none, rename it, and start the agent anew.",
  [IN_SESSION]: "With --without-session its turns can still be replayed and read elsewhere, but not resumed.",
};

/** Refuses an export with a secret of the agent's or the caller's in it. Its session and its files are not redacted. */
export function requireNoSecret({ runtime, env }: Call, agent: AgentRow, exported: ExportedAgent): void {
  const { session, blobs, keys, ...record } = exported;
  const variables = session ? { ...env, ...sourceOf(runtime, agent, env).env } : env;
  const redactor = redactorOf(runtime.store, agent.id, variables);
  const secrets: { name: string; where: string }[] = [];
  const search = (where: string, texts: string[]): void => {
    redactor.found.clear();
    for (const text of texts) redactor.text(text);
    for (const name of redactor.names) secrets.push({ name, where: redactor.text(where) });
  };
  search(
    IN_KEY,
    keys.map(({ key }) => key),
  );
  search("its turns or settings", readingsOf(JSON.stringify([record, keys.map(({ key, ...rest }) => rest)])));
  for (const [oid, path] of new Map(versionsIn(exported.turns).map(({ oid, path }) => [oid, path])))
    search(`its changed file ${fromBytePath(path)}`, [Buffer.from(blobs[oid] ?? "", "base64").toString()]);
  search(IN_SESSION, session?.flatMap(({ text }) => readingsOf(text)) ?? []);
  if (secrets.length === 0) return;
  const found = [...new Set(secrets.map(({ name, where }) => `${name} in ${where}`))];
  const [, onlyHint] = Object.entries(HINTS).find(([place]) => secrets.every(({ where }) => where === place)) ?? [];
  throw new OrcrError(
    "invalid_state",
    `${agent.path} has a secret, so nothing was exported: ${found.slice(0, 10).join(", ")}.`,
    {
      hint: onlyHint ?? "Export the other agents without it. `orcr agent wait` gives its answer, redacted.",
      details: { path: agent.path, secrets },
    },
  );
}

/** JSON as it is written, and with its strings read. A tool's arguments are often JSON within JSON. */
function readingsOf(json: string): string[] {
  const read = (text: string): string => text.replace(ESCAPE, (sequence) => JSON.parse(`"${sequence}"`));
  const once = read(json);
  return [json, once, read(once)];
}
