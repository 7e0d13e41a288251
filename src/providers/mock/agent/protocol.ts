import { failure } from "../../../contract/errors.js";
import type { Answer, Message, SessionEvent } from "../../../contract/session.js";
import type { Permissions } from "../../../contract/vocabulary.js";
import type { Launch } from "../../shared/session.js";
import type { TuiSetup } from "../../shared/tui.js";

export type MockSettings = Pick<
  Launch,
  "cwd" | "dataDir" | "session" | "model" | "permissions" | "bounds" | "allowedTools" | "stands_for"
> & {
  /** The file that gives its replies. Without one, each prompt is its own. */
  script?: string;
};

/** What the mock's process reads, a line each. It writes `SessionEvent`s. */
export type Command =
  | { type: "open"; settings: MockSettings }
  | { type: "send"; message: Message }
  | { type: "answer"; answer: Answer }
  | { type: "interrupt" }
  | { type: "permissions"; permissions: Permissions };

/** The contents of the settings file that the mock is started with as a TUI. */
export interface TuiSettings extends MockSettings {
  hooks: TuiSetup["hooks"];
  /** Where it appends a `TuiRecord` a line. */
  log: string;
}

export type TuiRecord = SessionEvent | { type: "taken"; id: string };

export const SESSION_GONE = failure("continuity_unverified", "The mock's session is gone.", {
  hint: "Start a new agent.",
});

export function settingsOf(launch: Launch): MockSettings {
  const { cwd, dataDir, session, model, permissions, bounds, allowedTools, stands_for, env } = launch;
  const script = stands_for && env.ORCR_MOCK_SCRIPT;
  return { cwd, dataDir, session, model, permissions, bounds, allowedTools, stands_for, script };
}
