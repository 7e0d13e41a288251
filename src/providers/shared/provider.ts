import type { Settings } from "../../config/settings.js";
import { OrcrError } from "../../contract/errors.js";
import type { TranscriptMessage } from "../../contract/transcript.js";
import type { Capability, Permissions } from "../../contract/vocabulary.js";
import type { Launch, Session } from "./session.js";
import type { SessionTransfer } from "./transfer.js";
import type { Tui } from "./tui.js";

/**
 * Everything that is specific to one agent CLI. Every verb loads these objects, so they are plain data, and their
 * methods import the code that does the work.
 */
export interface Provider {
  name: string;
  /** The provider that config derives it from. */
  extends?: string;
  /** Whose models it uses, as OpenTelemetry's `gen_ai.provider.name` spells it, if that is one vendor. */
  vendor?: string;
  /** What to run unless config says otherwise. The program is looked up on the caller's PATH. */
  command: string[];
  /** The hint for `integration_missing`. */
  installHint: string;
  /** The hint for `login_required`. */
  loginHint: string;
  /** Empty if the real CLI has never been run by the tests. */
  testedVersions: string[];
  headless: Support;
  /** Absent if orcr can't drive its terminal interface. */
  pane?: PaneSupport;
  caveats: string[];
  /** Variables that this CLI sets for its own tools. They never pass from a calling agent to a new one. */
  markers: RegExp | null;
  /** Matches the command lines of the shells and sandboxes that it wraps a command in, which are too long to show. */
  wrappers?: RegExp;
  /** Whether a process with these variables is one that the CLI runs for itself, such as a hook, and not a tool. */
  isHelper?(has: (variable: string) => boolean): boolean;
  /** Variables whose presence shows that the process is inside this CLI's sandbox. */
  sandboxMarkers?: string[];
  /** Variables besides HOME that say where sessions are kept. An agent keeps the values that it started with. */
  homeVariables: string[];
  /** Matches the other variables that say which account pays: its keys, its endpoint and the choice of a cloud. */
  accountVariables?: RegExp;
  /** A sentence on when it deletes sessions by itself, for the caller who finds one gone. */
  retention?: string;
  /** The folder, in HOME or a project, whose `skills/` it reads, and a variable that replaces the one in HOME. */
  skills?: { folder: string; homeVariable?: string };
  files: ProviderFiles;
  /** Why it can't run commands in an OS sandbox on this machine, or null if it can. It must be quick. */
  whyNoSandbox(installation: Installation): Refusal | null;
  /** Removes what its sandbox has left, once an agent has ended. */
  cleanUp?(dataDir: string): void;
  /** Set if no mode of permissions confines its shell tool. */
  shellIsUnconfined?: true;
  /** Says why this combination of settings can't be honoured, beyond what `Support` shows. */
  refuses?(settings: RequestedSettings): Refusal | null;
  /** With `cost`: whether this model will have one. Absent if only a request can show that. */
  hasPrice?(model: string): boolean;
  open(launch: Launch): Promise<Session>;
  /** Throws `transcript_unavailable` if there is none, or several (`details.candidates`). */
  openTranscript(source: TranscriptSource): Promise<Transcript>;
  /**
   * With `fork`: copies the session as it is, without a prompt, and gives the copy's id, or throws
   * `continuity_unverified`. `dataDir` is that of the agent that will resume the copy, on any host.
   */
  fork?(source: TranscriptSource, dataDir: string): Promise<string>;
  /** With `adopt` or `export`. */
  transfer?(): Promise<SessionTransfer>;
  /** Asks the installed CLI about itself, at no cost and within seconds. What it can't learn is null. */
  probe(installation: Installation): Promise<Probe>;
}

/** Whether an agent with these permissions can start a lasting process from its shell tool. */
export function hasFreeShell({ shellIsUnconfined }: Provider, permissions: Permissions): boolean {
  return shellIsUnconfined ?? permissions === "bypass";
}

/** The files that are protected from every agent below `bypass`. A path begins with `~/` or a `$VARIABLE`. */
interface ProviderFiles {
  /** The names of its settings in a project's folder. */
  project: string[];
  /** The user's own settings, which can be read but not changed. */
  user: string[];
  /** Where it keeps credentials, which can't be read. */
  logins: string[];
}

/** What every built-in provider can do, on every host. */
export const COMMON_CAPABILITIES: Capability[] = [
  "resume",
  "interrupt",
  "approvals",
  "model",
  "persona",
  "files_changed",
  "transcript",
];

/** What a provider can do on one kind of host. The conformance suite tests every claim. */
export interface Support {
  capabilities: Capability[];
  permissions: readonly Permissions[];
}

export interface PaneSupport extends Support {
  /** Text that its prompt box would change, besides what no pane can carry, and how an error describes that text. */
  alters?: { pattern: RegExp; name: string };
  tui(): Promise<Tui>;
}

export type RequestedSettings = Settings & Pick<Launch, "allowedTools">;

export interface Refusal {
  message: string;
  hint: string;
}

export type Installation = Pick<Launch, "command" | "env" | "cwd">;

export interface Probe {
  version: string | null;
  loggedIn: boolean | null;
  models: { id: string; default: boolean; efforts: string[] }[] | null;
  efforts: string[] | null;
}

export interface TranscriptSource extends Installation, Pick<Launch, "loadsProject"> {
  sessionId: string;
  /** When the agent was created, in epoch milliseconds. */
  startedAt: number;
  dataDir: string;
}

export interface Transcript {
  /** Null where the conversation comes from the provider rather than from a file. */
  path: string | null;
  /**
   * Streams the messages that no earlier call has yielded, in order. A turn's final answer, a structured one too,
   * is the whole `text` of an assistant message.
   */
  read(): AsyncIterable<TranscriptMessage>;
}

/** The one file among those that may hold a session. Throws `transcript_unavailable` if there is none, or several. */
export function onlyTranscript(candidates: string[], folder: string, sessionId: string, retention = ""): string {
  const [only, another] = candidates;
  if (only && !another) return only;
  const found = only ? "several transcripts" : "no transcript";
  throw new OrcrError("transcript_unavailable", `${folder} has ${found} of the session ${sessionId}.`, {
    hint: only
      ? "Remove the copies among details.candidates."
      : `${retention} \`orcr agent inspect\` still has the turn's answer.`.trim(),
    details: { session_id: sessionId, candidates },
  });
}
