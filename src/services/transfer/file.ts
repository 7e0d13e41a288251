import { createHash } from "node:crypto";
import { z } from "zod/v3";
import { VALUE_SCHEMAS } from "../../config/schema.js";
import { SETTINGS } from "../../config/settings.js";
import type { Version } from "../../contract/changes.js";
import { clip } from "../../contract/clip.js";
import { OrcrError } from "../../contract/errors.js";
import { type EventBody, eventDataSchema } from "../../contract/event.js";
import { LIMITS } from "../../contract/limits.js";
import { isPath } from "../../contract/path.js";
import { turnSchema } from "../../contract/turn.js";
import { EXIT_REASONS, GC_MODES, PERMISSIONS } from "../../contract/vocabulary.js";
import { describeIssue, word } from "../../contract/zod.js";
import { isDeeperThan, isObject, parseJson } from "../../os/json/json.js";
import { UUID } from "../../providers/shared/transfer.js";

// The file of `agent export`: one JSON document. It may come from anyone, so this schema admits nothing that names a
// program, grants a right, leads out of a folder or is still to be done. Unknown fields are dropped.

export const FORMAT = "orcr-export";
const VERSION = 1;

/** An answer may nest as deep as its limit, within the file's own levels. */
const MAX_DEPTH = LIMITS.output_depth + 20;

const whole = z.number().int().min(0).max(Number.MAX_SAFE_INTEGER);
/** Epoch milliseconds, before the year 10000. */
const time = whole.max(253_402_300_799_999);
const turnNumber = whole.min(1).nullable();
const treePath = word.refine(isPath, "expected a path such as review/auth");
const agentId = z.string().regex(UUID, "expected a UUID");
const objectId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, "expected the id of a git object");
/** It goes into a file's name and a command line. */
const sessionId = z.string().regex(/^\w[^\0/\\]{0,199}$/, "expected a session's id");

const innerPath = word.refine(
  (path) => path.split("/").every((name) => !["", ".", "..", ".git"].includes(name.toLowerCase())),
  "expected a path within the folder, and outside .git",
);

const versionSchema = z.object({
  mode: z.enum(["100644", "100755", "120000"]),
  oid: objectId,
  bits: whole.transform((bits) => bits & 0o777).optional(),
});

const editsSchema = z
  .object({
    path: innerPath.refine((path) => !/[\u0100-\uffff]/.test(path), "expected one character for each byte"),
    before: versionSchema.nullable(),
    after: versionSchema.nullable(),
    isMovedIn: z.literal(true).optional(),
  })
  .array()
  .nullable();

const snapshotSchema = z.object({
  sharers: z.array(z.object({ id: word, path: word })),
  undone_after: turnNumber,
  told_undone: z.boolean(),
  landed: z.boolean(),
  problem: z.string().nullable(),
  prefix: word.refine(
    (prefix) => prefix === "" || (prefix.endsWith("/") && innerPath.safeParse(prefix.slice(0, -1)).success),
    "expected nothing, or a folder and a slash",
  ),
  edits: editsSchema,
  undo: editsSchema,
});

/** What a turn reports is optional, so that a file stays readable when a later version reports more. */
const pastTurnSchema = turnSchema.schema
  .omit({ agent: true, turn_number: true, replayed: true, timing: true, blocked: true, output: true })
  .partial()
  .required({ origin: true, usage: true })
  .extend({
    status: turnSchema.schema.shape.status.exclude(["queued", "running", "blocked"]),
    task: z.string(),
    /** As text, so that a long number keeps its digits. */
    output_json: z.string().refine(isShallowJson, "expected JSON"),
    requests: whole,
    redacted: z.array(z.string()),
    is_member: z.boolean(),
    superseded: z.boolean(),
    created_at: time,
    started_at: time.nullable(),
    delivered_at: time.nullable(),
    stopped_at: time.nullable(),
    ended_at: time,
    snapshot: snapshotSchema.nullable(),
  })
  .refine(
    (turn) => Object.values(turn).every((value) => typeof value !== "number" || whole.safeParse(value).success),
    "expected counts that are whole numbers",
  )
  .refine(({ status, error }) => status === "completed" || error, "expected an error, since it did not complete")
  .refine(({ changes, snapshot }) => !changes?.files.length || snapshot?.edits, "expected the edits of its changes");

const digests = z.record(z.string().regex(/^[0-9a-f]{16}$/, "expected a digest"));

const keySchema = z.object({
  scope: z.union([z.literal(""), treePath]),
  key: word.min(1),
  request: word,
  terms: z.object({ named: digests, defaults: digests }),
  turn_number: turnNumber,
  input: z
    .object({
      kind: z.enum(["mail", "answer"]),
      state: z.enum(["confirmed", "read", "unknown", "dropped"]),
      raw: z.boolean(),
      text: z.string(),
      sender: word,
      created_at: time,
      turn_number: turnNumber,
    })
    .nullable(),
});

/** An event that this version can't read, as from a later one, is left out. */
const eventsSchema = z
  .array(z.object({ turn_number: turnNumber, at: time, type: z.string(), data: z.unknown() }))
  .transform((events) => {
    const schemas = new Map<string, z.ZodTypeAny>(Object.entries(eventDataSchema.schema.shape));
    return events.flatMap((event) => {
      const data: unknown = schemas.get(event.type)?.safeParse(event.data).data;
      return data === undefined ? [] : ({ ...event, data } as typeof event & EventBody);
    });
  });

/** The settings that travel. None gives more than a profile of an untrusted project could. */
const settingsSchema = z.object({
  permissions: z.enum(PERMISSIONS),
  allowed_tools: VALUE_SCHEMAS.names.nullable(),
  model: word.nullable(),
  effort: word.nullable(),
  persona: word.nullable(),
  label: VALUE_SCHEMAS.title.nullable(),
  max_iterations: VALUE_SCHEMAS.count,
  max_tokens: VALUE_SCHEMAS.count.nullable(),
  timeout_ms: VALUE_SCHEMAS.duration.nullable(),
  gc: z.enum(GC_MODES),
});
export const CARRIED_SETTINGS = settingsSchema.keyof().options;

const agentShape = z.object({
  id: agentId,
  /** Within the caller's scope. */
  path: treePath,
  provider: VALUE_SCHEMAS.provider,
  /** Where it worked, below the folder that it was exported from. Null for that one, or for any outside it. */
  folder: innerPath.nullable(),
  is_outside: z.boolean().default(false),
  worktree: z
    .object({
      base: objectId,
      /** The commit that has what was landed of it. */
      landed: objectId.nullable().default(null),
      /** The agent that it was made for, if that is another. */
      owner: agentId.nullable().default(null),
    })
    .nullable(),
  settings: settingsSchema,
  /** The names of the other settings that it had. */
  left_out: z.array(z.string()).transform((names) => names.filter((name) => Object.hasOwn(SETTINGS, name))),
  had_budget: z.boolean().default(false),
  created_at: time,
  end: z.enum([...EXIT_REASONS, "lost"]).nullable(),
  session_id: sessionId.nullable(),
  forked_session_id: sessionId.nullable(),
  reported_model: word.nullable(),
  memo: z.union([word, z.number(), z.null()]),
  turns: z.array(pastTurnSchema),
  keys: z.array(keySchema),
  events: eventsSchema,
  /** The files that its edits name, in base64, by their git ids. */
  blobs: z.record(z.string()),
  session: z.array(z.object({ name: word, text: z.string().min(1) })).nullable(),
});
export type ExportedAgent = z.output<typeof agentShape>;
/** The part of it that comes from the store. */
export type AgentRecord = Omit<z.input<typeof agentShape>, "blobs" | "session">;

export const exportedAgentSchema = agentShape.superRefine((agent, context) => {
  const message = flawOf(agent);
  if (message) context.addIssue({ code: "custom", message });
});

const agentsSchema = z.object({
  agents: z
    .array(exportedAgentSchema)
    .max(LIMITS.items)
    .superRefine((agents, context) => {
      const message = clashAmong(agents);
      if (message) context.addIssue({ code: "custom", message });
    }),
});

/** The file, from the JSON of each agent. */
export function formatExport(agents: string[]): string {
  return `{"format":"${FORMAT}","version":${VERSION},"agents":[\n${agents.join(",\n")}\n]}\n`;
}

/** `name` is the file's, for errors. */
export function parseExport(text: string, name: string): ExportedAgent[] {
  const refusal = (why: string, hint = "Export it again, and copy it unchanged."): OrcrError =>
    new OrcrError("invalid_input", `Can't import ${name}: ${why}.`, { hint });
  const json = parseJson(text);
  if (json === undefined && text.slice(0, 100).includes(FORMAT)) throw refusal("it is cut short or damaged");
  if (!isObject(json) || json.format !== FORMAT)
    throw refusal("it is not an export", "Give the file that `orcr agent export --out FILE` wrote.");
  if (typeof json.version === "number" && json.version > VERSION)
    throw refusal(`it has version ${json.version} of the format, and this orcr reads ${VERSION}`, "Upgrade orcr.");
  if (json.version !== VERSION) throw refusal("it has no valid version");
  if (isDeeperThan(MAX_DEPTH, json)) throw refusal(`it nests over ${MAX_DEPTH} levels deep`);
  const parsed = agentsSchema.safeParse(json);
  if (parsed.success) return parsed.data.agents;
  const issue = parsed.error.issues[0] as z.ZodIssue;
  throw refusal(`${clip(issue.path.join("."), 200)}: ${describeIssue(issue)}`);
}

/** Every version of a file that the turns' edits and undos name, with its path. */
export function versionsIn(turns: Pick<ExportedAgent["turns"][number], "snapshot">[]): (Version & { path: string })[] {
  const edits = turns.flatMap(({ snapshot }) => [...(snapshot?.edits ?? []), ...(snapshot?.undo ?? [])]);
  return edits.flatMap(({ path, before, after }) => [before, after].flatMap((one) => (one ? { ...one, path } : [])));
}

function isShallowJson(text: string): boolean {
  const value = parseJson(text);
  return value !== undefined && !isDeeperThan(LIMITS.output_depth, value);
}

function flawOf({ turns, keys, events, blobs, session, session_id }: ExportedAgent): string | null {
  const parts = [...events, ...keys, ...keys.flatMap(({ input }) => input ?? [])];
  if (parts.some(({ turn_number }) => (turn_number ?? 0) > turns.length)) return "it names a turn that it lacks";
  if (session && session_id === null) return "its session has no id";
  const ids = [...new Set(versionsIn(turns).map(({ oid }) => oid))];
  const damaged = ids.find((oid) => blobs[oid] === undefined || idOfBlob(blobs[oid], oid.length) !== oid);
  return damaged === undefined ? null : `the changed file ${damaged} is missing or damaged`;
}

function idOfBlob(base64: string, digits: number): string {
  const bytes = Buffer.from(base64, "base64");
  return createHash(digits === 40 ? "sha1" : "sha256")
    .update(`blob ${bytes.length}\0`)
    .update(bytes)
    .digest("hex");
}

function clashAmong(agents: ExportedAgent[]): string | null {
  const ids = new Set(agents.map(({ id }) => id));
  // A path through an agent's id would lie inside that agent's data directory.
  const inside = agents.find(({ path }) => path.split("/").some((segment) => ids.has(segment)));
  if (inside) return `the path ${inside.path} has an agent's id in it`;
  const unique = {
    id: agents.map(({ id }) => id),
    session: agents.flatMap(({ session_id }) => session_id ?? []),
    "live path": agents.flatMap(({ path, end }) => (end === null ? path : [])),
    key: agents.flatMap(({ keys }) => keys.map(({ scope, key }) => `${scope}:${key}`)),
  };
  const [repeated] = Object.entries(unique).find(([, all]) => new Set(all).size < all.length) ?? [];
  return repeated === undefined ? null : `one ${repeated} is there twice`;
}
