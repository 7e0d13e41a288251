import type { Settings } from "../../config/settings.js";
import type { TranscriptMessage } from "../../contract/transcript.js";
import type { Capability, Permissions } from "../../contract/vocabulary.js";
import type { Launch, Session } from "./session.js";
import type { Tui } from "./tui.js";

/**
 * All that is particular to one agent CLI. Every verb loads these objects, so they are plain data, and their
 * methods import the code that does the work.
 */
export interface Provider {
  name: string;
  /** Whose models it uses, as OpenTelemetry's `gen_ai.provider.name` spells it, if that is one vendor. */
  vendor?: string;
  /** What to run unless config says otherwise. The program is looked up on the caller's PATH. */
  command: string[];
  /** The step that mends `integration_missing`. */
  installHint: string;
  /** The step that mends `login_required`. */
  loginHint: string;
  /** Empty if the real CLI has never been run by the tests. */
  testedVersions: string[];
  headless: Support;
  /** Absent if orcr can't drive its terminal interface. */
  pane?: PaneSupport;
  caveats: string[];
  /** Variables that this CLI sets for its own tools. They never pass from a calling agent to a new one. */
  markers: RegExp | null;
  /** Matches the command lines of the shells and sandboxes that it puts around a command, which are pages long. */
  wrappers?: RegExp;
  /** Tells, by the variables that it has, a process that this CLI starts for itself and not as a tool. */
  isHelper?(has: (variable: string) => boolean): boolean;
  /** Variables whose presence shows that the process is inside this CLI's sandbox. */
  sandboxMarkers: string[];
  /** Variables besides HOME that say where sessions are kept. An agent keeps the values that it started with. */
  homeVariables: string[];
  /** The folder, in HOME or a project, whose `skills/` it reads, and a variable that replaces the one in HOME. */
  skills?: { folder: string; homeVariable?: string };
  files: ProviderFiles;
  /** What keeps it from running commands in a sandbox of the operating system here, if anything. It must be quick. */
  whyNoSandbox(installation: Installation): Refusal | null;
  /** Removes what its sandbox has left, once an agent has ended. */
  cleanUp?(dataDir: string): void;
  /** Whether an agent with these permissions can start a lasting process from its shell tool. */
  hasFreeShell(permissions: Permissions): boolean;
  /** Says why this combination of settings can't be honoured, beyond what `Support` shows. */
  refuses?(settings: RequestedSettings): Refusal | null;
  open(launch: Launch): Promise<Session>;
  /** Throws `transcript_unavailable` if there is none, or several (`details.candidates`). */
  openTranscript(source: TranscriptSource): Promise<Transcript>;
  /**
   * With `fork`: copies the session as it is, without a prompt, and gives the copy's id, or throws
   * `continuity_unverified`. `dataDir` is that of the agent that will resume the copy, on any host.
   */
  fork?(source: TranscriptSource, dataDir: string): Promise<string>;
  /** Asks the installed CLI about itself, at no cost and within seconds. What it can't learn is null. */
  probe(installation: Installation): Promise<Probe>;
}

/** What every agent below `bypass`, of any provider, is kept from. A path begins with `~/` or with a `$VARIABLE`. */
export interface ProviderFiles {
  /** The names of its settings in a project's folder. */
  project: string[];
  /** The user's own settings, which can be read but not changed. */
  user: string[];
  /** Where it keeps credentials, which can't be read. */
  logins: string[];
}

/** What a provider can do on one kind of host. The conformance suite tests every claim. */
export interface Support {
  capabilities: Capability[];
  permissions: readonly Permissions[];
}

export interface PaneSupport extends Support {
  /** Characters that its prompt box would change, besides those that no pane carries, and what to call them. */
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
