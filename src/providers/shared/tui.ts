import type { PaneKey } from "../../contract/pane-key.js";
import type { Answer, Ending, SessionEvent } from "../../contract/session.js";
import type { Environment } from "../../os/environment.js";
import type { Exit } from "./endings.js";
import type { Launch } from "./session.js";

/** Everything that is specific to one agent CLI's terminal interface. The pane session does the rest. */
export interface Tui {
  /** How to run it. It gets no prompt here, since every user of the machine can read argv. */
  command(launch: Launch, setup: TuiSetup): Promise<TuiCommand>;
  /** Whether a hook names the session before the first prompt. If so, nothing is typed until then. */
  announcesSession: boolean;
  /** The session that the prompt box belongs to, if the screen says. A person may have switched to another. */
  sessionOn?(screen: string): string | null;
  /** What has been typed into the prompt box, or null if the screen has no box that takes a prompt. */
  draftOn(screen: string): string | null;
  /** Keys that delete at least a line of a draft, wherever the cursor is, and do nothing to an empty box. */
  clearingKeys: PaneKey[];
  /** Replaces `clearingKeys` when the box looks empty, for a TUI that reads those as text if a paste follows. */
  blindClearingKeys?: PaneKey[];
  /** What to paste so that the model gets `text`, and the TUI reads no command in it. */
  asText(text: string): string;
  /** Matches a draft that stands for a long paste, whose text it doesn't show. */
  collapsedPaste?: RegExp;
  /** The prefix of prompts that the TUI sends to itself. They are not a person's, and are refused between turns. */
  ownPrompt?: string;
  /**
   * The dialogs that orcr can recognise. Any other blocks the turn. `restricted` offers to go on without the project's
   * settings, and `limit` is left open by a turn that met a usage limit.
   */
  dialogs: { trust?: KnownDialog; restricted?: KnownDialog; limit?: KnownDialog; login?: RegExp };
  /** Called before the turn if the screen has no prompt box. Gives an ending if none will appear. */
  refusalOn?(screen: string, launch: Launch): Ending | null;
  /** Follows one turn, from the hook of its first prompt. */
  follow(launch: Launch, context: ReaderContext): TurnReader;
  endingOfExit(exit: Exit): Ending;
}

/** The reason that orcr's hook gives when it refuses a TUI's `ownPrompt`. */
export const OWN_PROMPT_REFUSAL = "orcr has reported the turn, so the agent is not woken for this.";

interface KnownDialog {
  screen: RegExp;
  accept: RegExp;
}

export interface TuiSetup {
  /** Writes a private file that lasts as long as the TUI, and gives its path. */
  file(name: string, content: string): string;
  /** Hook commands that pass their stdin to orcr. Null if orcr won't follow the TUI, as in a person's own terminal. */
  hooks: Record<HookKind, string> | null;
}

/**
 * `prompt` runs for each submitted prompt. `hold` reports a pending request, waits for the reply and prints it. `note`
 * reports anything else. The names are written to a pane's files, so they can't change.
 */
export type HookKind = "prompt" | "hold" | "note";

export interface TuiCommand {
  argv: string[];
  env: Environment;
  /** As the `memo` event. */
  memo?: unknown;
}

/**
 * One run of a hook. The payload names the session (`session_id`, `transcript_path`), and a prompt's also its text
 * (`prompt`) and an id (`prompt_id` or `turn_id`) that first occurs in the transcript where its turn begins.
 */
export interface Hook {
  kind: HookKind;
  payload: unknown;
  /** When it ran, in epoch milliseconds. */
  at: number;
  /** Lets a `hold` hook finish. With null it prints nothing, which leaves the decision to a person. */
  reply(output: object | null): void;
}

export interface ReaderContext {
  /** Whether a person typed the turn's first prompt, and so is at the keyboard. */
  byPerson: boolean;
  /** The folder of the files that the TUI's `TuiSetup` wrote. */
  folder: string;
  /** Not for `session`, `delivered`, `undelivered` or `ended`, which the pane session emits itself. */
  emit(event: SessionEvent): void;
  /** Sends the agent a message of the reader's own. */
  say(text: string): void;
}

/** Reads a turn from hooks and transcript. It gets a hook before any record that was written after that hook. */
export interface TurnReader {
  onHook(hook: Hook): void;
  read(record: unknown): void;
  /** Whether the turn begins at this line of the transcript, although it lacks the prompt's id. */
  beginsAt?(line: Buffer): boolean;
  /** How the turn has ended. Null while any prompt so far is unanswered, or background work is open. */
  outcome(): Ending | null;
  /** Replies to the latest `blocked` event. */
  answer(answer: Answer): void;
  /** Set while the TUI has queued a prompt, which is lost if it is closed. That prompt is not yet delivered. */
  readonly hasQueuedPrompt?: boolean;
  /** Keys to press just before Esc. */
  readonly keysBeforeEscape?: PaneKey[];
  /** Called just before orcr presses Esc. */
  expectInterruption?(): void;
  /** As `Session.stopAwaiting`. */
  stopAwaiting?(): void;
  /** Called when a turn has gone quiet. Gives an ending if the screen shows that waiting is pointless. */
  checkScreen?(screen: string): Ending | null;
  /** Set if the TUI would work on after the outcome, so that it must be closed. */
  keepsWorking?: boolean;
  /** A file or folder whose changes may change the outcome. */
  watched?: string;
}
