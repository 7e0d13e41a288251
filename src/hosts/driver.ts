import type { Environment } from "../os/environment.js";

/** Where a pane is now. Ids are locations that a host changes and reuses; `terminal` is the pane's identity. */
export interface Pane {
  id: string;
  /** Stays the same when the pane moves, and changes when its process is replaced, as after a host's restart. */
  terminal: string;
  workspace: string;
  /** The agent's full path. Null on a pane that nobody labelled. */
  label: string | null;
}

export interface PaneRequest {
  /** Created if it doesn't exist, with no other pane left in it. */
  workspace: string;
  label: string;
  cwd: string;
  /** Run with no shell. The pane closes when it exits. It gets the host server's environment. */
  argv: string[];
}

export type Key = "enter" | "escape" | "tab" | "backspace" | "up" | "down" | `ctrl+${string}` | `${number}` | "y";

/**
 * A terminal multiplexer, reduced to what the pane session needs. A driver touches only the session that orcr
 * owns. Every call has a deadline, and throws `host_unavailable` or `protocol_mismatch` when the host lets it down.
 */
export interface PaneDriver {
  /** Starts the owned session unless it runs: headless, detached, and once however many processes race. */
  ensureRunning(): Promise<void>;
  /** Empty when the session is not running, which this never starts. */
  list(): Promise<Pane[]>;
  /** Opens a tab of its own, without taking the focus. Null if the program has already exited. */
  create(request: PaneRequest): Promise<Pane | null>;
  /** Moves the pane to a tab of its own in `workspace`, with its label, and gives its new location. */
  move(pane: Pane, workspace: string): Promise<Pane>;
  /** Succeeds if the pane is already gone. */
  close(pane: Pane): Promise<void>;
  /** One bracketed paste, even into a pane that a person has scrolled. The text holds no escape bytes. */
  paste(pane: Pane, text: string): Promise<void>;
  press(pane: Pane, keys: Key[]): Promise<void>;
  /** The visible screen, as plain text. */
  read(pane: Pane): Promise<string>;
  /** The command that streams the pane into the caller's terminal. */
  attachCommand(pane: Pane, options: { takeover: boolean }): Promise<{ argv: string[]; env: Environment }>;
  /** Tells a person who is watching, if the host has a way. */
  notify(title: string, body: string): Promise<void>;
  /** Stops the owned session. */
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
}
