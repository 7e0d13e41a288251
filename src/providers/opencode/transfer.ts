import { mkdirSync, mkdtempSync, readFileSync, rmdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { z } from "zod/v3";
import { clip } from "../../contract/clip.js";
import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { isUnder } from "../../os/files.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { documentsIn } from "../../os/json/printed.js";
import { runInFamily } from "../../os/processes/family.js";
import type { RunResult } from "../../os/run.js";
import type { Installation, TranscriptSource } from "../shared/provider.js";
import {
  differentSession,
  exportTooLarge,
  foreignSession,
  noSuchSession,
  onlyFile,
  recordsIn,
  refuseOtherFolder,
  type SessionTransfer,
} from "../shared/transfer.js";
import { majorOf, withoutProject } from "./launch.js";

// opencode keeps all sessions in one database, beside its logins. So its own commands export and import one.

const COMMAND_MS = 120_000;
/** Runs its other arguments with stdout in the first. Version 1 exits before a pipe has taken a long session. */
const INTO_FILE = ["/bin/sh", "-c", 'exec "$@" >"$0"'];
const SESSION_ID = /^ses_\w+$/;

const partSchema = z.object({ type: z.string(), sessionID: z.string() }).passthrough();
const messageSchema = z
  .object({
    id: z.string().optional(),
    // Only version 1 has these.
    info: z.object({ id: z.string(), sessionID: z.string() }).passthrough().optional(),
    parts: z.array(partSchema).optional(),
  })
  .passthrough();

const sessionSchema = z.object({
  info: z
    .object({
      id: z.string(),
      directory: z.string().optional(),
      location: z.object({ directory: z.string() }).optional(),
    })
    .passthrough(),
  messages: z.array(messageSchema),
});
type Session = z.infer<typeof sessionSchema>;

/** What describes a session. Its other fields may hold rules, a share, or a revert that would change files. */
const PLAIN_FIELDS = /^(id|slug|projectID|directory|location|path|title|agent|model|version|cost|tokens|outcome|time)$/;

const rulesSchema = z.array(z.object({ action: z.string().optional(), effect: z.string().optional() })).catch([]);
const HAS_RULES = {
  message: "This session has rules of its own that allow tools, and opencode puts those before orcr's.",
  hint: "Pass --permissions bypass, or start a new agent.",
};

export const transfer: SessionTransfer = {
  startsCli: true,

  async find(installation, sessionId) {
    const session = await exportSession(installation, await majorOf(installation), sessionId);
    const cwd = session && folderOf(session);
    if (!session || !cwd) throw noSuchSession("opencode's database", sessionId, "run `opencode session list`");
    const rules = rulesSchema.parse(session.info.permission ?? session.info.permissions);
    const allows = rules.some(({ action, effect }) => (effect ?? action) === "allow");
    return {
      cwd,
      refuses: (settings) =>
        allows && settings.permissions !== "bypass" ? HAS_RULES : refuseOtherFolder("opencode", cwd, settings),
    };
  },

  async read(source) {
    const major = await majorOf({ ...source, cwd: "/" });
    const session = await exportSession(source, major, source.sessionId);
    return session && [{ name: nameFor(major), text: JSON.stringify(plain(session)) }];
  },

  async prepare(target, files) {
    const { sessionId, cwd } = target;
    const major = await majorOf({ ...target, cwd: "/" });
    const text = onlyFile(`opencode ${major}`, files, nameFor(major));
    const [session] = recordsIn(text, sessionSchema);
    const owners = session?.messages.flatMap(({ info, parts = [] }) => [info ?? [], parts].flat()) ?? [];
    const isOwn = session?.info.id === sessionId && owners.every(({ sessionID }) => sessionID === sessionId);
    if (!session || !isOwn || !SESSION_ID.test(sessionId)) throw foreignSession("opencode");
    const here = await exportSession(target, major, sessionId);
    if (!here) return (source) => importSession(source, major, plain(session));
    const own = idsOf(here);
    if (folderOf(here) === cwd && idsOf(session).every((id, at) => id === own[at])) return () => {};
    throw differentSession(`opencode, in ${folderOf(here)},`, sessionId);
  },
};

/** One major version can't read the other's sessions. */
function nameFor(major: number): string {
  return `opencode-${major}.json`;
}

function folderOf({ info }: Session): string | undefined {
  return info.directory ?? info.location?.directory;
}

function idsOf({ messages }: Session): (string | undefined)[] {
  return messages.map(({ id, info }) => id ?? info?.id);
}

/** Only the conversation. opencode would run an unfinished `subtask` at the next prompt, unasked. */
function plain({ info, messages }: Session): object {
  return {
    info: Object.fromEntries(Object.entries(info).filter(([field]) => PLAIN_FIELDS.test(field))),
    messages: messages.map((message) => ({
      ...message,
      parts: message.parts?.filter(({ type }) => type !== "subtask"),
    })),
  };
}

/** Null if there is none. It runs in an empty folder, so that it loads nothing of a project's. */
async function exportSession(installation: Installation, major: number, sessionId: string): Promise<Session | null> {
  if (!SESSION_ID.test(sessionId)) return null;
  using scratch = scratchFolder();
  const file = join(scratch.path, "session.json");
  const command = [...INTO_FILE, file, ...installation.command];
  const isolated = withoutProject({ ...installation, command, cwd: scratch.path }, major);
  const result = await run(isolated, major, "export", sessionId);
  if (statSync(file).size > LIMITS.export_bytes) throw exportTooLarge(`the session ${sessionId} alone`);
  const printed = readFileSync(file, "utf8");
  const [session] = documentsIn(printed, sessionSchema);
  if (session || /session not found/i.test(result.stderr + printed)) return session ?? null;
  throw failed("export", sessionId, result);
}

/** The session is placed in the command's cwd. */
async function importSession(target: TranscriptSource, major: number, session: object): Promise<void> {
  using scratch = scratchFolder();
  const file = join(scratch.path, "session.json");
  writeFileSync(file, JSON.stringify(session));
  // A worktree is checked out later, which git does only into an empty folder.
  const made = mkdirSync(target.cwd, { recursive: true, mode: 0o700 });
  try {
    const result = await run(target.loadsProject ? target : withoutProject(target, major), major, "import", file);
    if (!result.ok || !result.stdout.includes(target.sessionId)) throw failed("import", target.sessionId, result);
  } finally {
    if (made) removeEmptyFolders(target.cwd, made);
  }
}

function run({ command, cwd, env }: Installation, major: number, verb: string, argument: string): Promise<RunResult> {
  const args = major === 1 ? [verb, "--pure"] : ["session", verb, "--standalone"];
  return runInFamily([...command, ...args, argument], { cwd, env, timeoutMs: COMMAND_MS });
}

function scratchFolder(): Disposable & { path: string } {
  const path = mkdtempSync(join(tmpdir(), "orcr-session-"));
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) };
}

/** From a folder up to the one above it that is `top`. */
function removeEmptyFolders(folder: string, top: string): void {
  ignoreErrors(() => {
    for (let next = folder; isUnder(next, top); next = dirname(next)) rmdirSync(next);
  });
}

function failed(verb: string, sessionId: string, { stderr, ending }: RunResult): OrcrError {
  return new OrcrError(
    "agent_failed",
    `opencode did not ${verb} ${sessionId}: ${clip(stderr.trim()) || `it ${ending}`}`,
    {
      hint: "Check that its version is one that `orcr providers opencode` lists as tested.",
    },
  );
}
