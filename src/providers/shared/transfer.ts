import type { Installation } from "./provider.js";

/** Reaches a provider's sessions from outside a turn. */
export interface SessionTransfer {
  /** The folder that the session was begun in. Throws `not_found` if there is no such session. */
  locate(installation: Installation, sessionId: string): Promise<string>;
}
