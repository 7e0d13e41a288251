import type { Permissions } from "../../contract/vocabulary.js";
import type { Answer, Launch, Message } from "../session.js";

export type MockSettings = Pick<Launch, "cwd" | "dataDir" | "session" | "model" | "permissions" | "allowedTools">;

/** What the mock's process reads, a line each. It writes `SessionEvent`s. */
export type Command =
  | { type: "open"; settings: MockSettings }
  | { type: "send"; message: Message }
  | { type: "answer"; answer: Answer }
  | { type: "interrupt" }
  | { type: "permissions"; permissions: Permissions };
