import { OrcrError } from "../../contract/errors.js";
import type { PaneKey } from "../../contract/pane-key.js";
import type { Environment } from "../../os/environment.js";

/**
 * A terminal multiplexer, reduced to what the pane session needs. A driver changes only the session that orcr
 * owns. Every call has a deadline, and throws `host_unavailable` or `protocol_mismatch` when the host fails.
 * A call on a pane finds it by its terminal, wherever it has moved, and throws `PaneGone` if that has ended.
 * The optional methods are for what only some hosts can do.
 */
export interface PaneDriver {
  /**
   * Gives the installed program's version, and whether the session is running. Never starts it. With `refresh: false` the
   * version may be a remembered one.
   */
  describe(options?: { refresh: boolean }): Promise<{ version: string | null; running: boolean }>;
  /** Empty when the session is not running, which this never starts. */
  list(): Promise<Pane[]>;
  /**
   * Opens a tab of its own, without taking the focus. Starts the session unless it runs: headless, detached, and
   * once however many processes race. Null if the program has already exited; `invalid_input` if `cwd` is missing.
   */
  create(request: PaneRequest): Promise<Pane | null>;
  /**
   * Moves the pane to a tab of its own in `workspace`, with its label, and gives its location afterwards. A host
   * may leave a pane that a person has zoomed where it is.
   */
  move(pane: PaneRef, workspace: string): Promise<Pane>;
  /** Sends the pane's program SIGHUP, which it may outlive. Succeeds if the pane is already gone. */
  close(pane: PaneRef): Promise<void>;
  /**
   * Pastes `text` and then presses `keys`, with no other input in between, even in a pane that a person has scrolled.
   * The paste is bracketed if the program has asked for that. Escape bytes are dropped. Text that is too long for
   * the host is `unsupported`, and none of it is sent.
   */
  type(pane: PaneRef, input: PaneInput): Promise<void>;
  /** The live screen as plain text, wherever a person has scrolled to. */
  read(pane: PaneRef): Promise<string>;
  /** The command that streams the pane into the caller's terminal. */
  attachCommand(pane: PaneRef, options: AttachOptions): Promise<AttachCommand>;
  /** Tells a person who has the host open, in any session. */
  notify?(title: string, body: string): Promise<void>;
  /** The host's own integrations, by provider. A provider that isn't here needs none. */
  integrations?(): Promise<Record<string, HostIntegration>>;
  /** The user's own sessions that are running. */
  otherSessions?(): Promise<OtherSession[]>;
  /** One sentence for each way in which the installed host differs from what the driver relies on. */
  contractDrift?(): Promise<string[]>;
  /** Stops the owned session and its panes, so that none comes back. Succeeds if it is not running. */
  stop(): Promise<void>;
}

export interface DriverOptions {
  /** The host's program, as an absolute path. */
  program: string;
  /** The name of the owned session. */
  session: string;
  /** A directory under ORCR_HOME for the driver's own files, such as locks. It exists. */
  stateDir: string;
  /** The caller's environment. A driver takes from it only what locates the host, and passes no more on. */
  env: Environment;
  /** How long one call may take. `CALL_DEADLINE_MS` unless given. */
  deadlineMs?: number;
}

export const CALL_DEADLINE_MS = 10_000;

/** Where a pane is now. Ids are locations that a host changes and reuses; `terminal` is the pane's identity. */
export interface Pane {
  id: string;
  /** Stays the same when the pane moves, and changes when its process is replaced, as after a host's restart. */
  terminal: string;
  workspace: string;
  /** The agent's full path. Null on a pane that nobody labelled. */
  label: string | null;
}

/** All that has to be kept to reach a pane again. */
export type PaneRef = Pick<Pane, "terminal">;

export interface PaneRequest {
  /** One segment of a path. Created if it doesn't exist, with no other pane left in it. */
  workspace: string;
  label: string;
  cwd: string;
  /** No shell interprets it. The pane closes when it exits. It gets the host server's environment. */
  argv: string[];
}

type PaneInput = { text?: string; keys?: PaneKey[] };

export interface AttachOptions {
  /** Displace whoever is looking at the pane. */
  takeover: boolean;
}

export interface AttachCommand {
  argv: string[];
  /** The whole environment to run it with. */
  env: Environment;
}

export interface HostIntegration {
  state: "current" | "outdated" | "broken" | "missing";
  /** The command that makes it current. Null when it is. */
  fix: string | null;
}

export interface OtherSession {
  name: string;
  /** The agents that the host has detected in it. */
  agents(): Promise<UnmanagedAgent[]>;
}

/** An agent that orcr didn't start. orcr can only read its screen and attach to it. */
export interface UnmanagedAgent {
  pane: Pane;
  /** In the host's words, so it may be one that orcr doesn't support. */
  provider: string;
  /** The host's guess from the screen. */
  status: "idle" | "working" | "blocked" | "unknown";
  cwd: string | null;
  nativeSessionId: string | null;
  read(): Promise<string>;
  attachCommand(options: AttachOptions): Promise<AttachCommand>;
}

/** Nothing was sent: the pane's terminal has ended, though another may have its id by now. */
export class PaneGone extends OrcrError {
  constructor({ terminal }: PaneRef) {
    super("not_found", "The agent's pane is gone.", {
      hint: "See what became of the agent with `orcr agent ls --all`.",
      details: { terminal },
    });
  }
}

/** No host escapes a paste, so ESC or its 8-bit form could end the brackets and have the rest read as keys. */
export function pastable(text: string): string {
  return text.replaceAll("\x1b", "").replaceAll("\x9b", "");
}
