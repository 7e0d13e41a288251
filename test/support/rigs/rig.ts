import type { Dialect } from "../model/server.js";

/** How the tests point one real CLI at the scripted model. */
export interface Rig {
  provider: string;
  dialect: Dialect;
  /** The variables that do it, with a dummy key, and with telemetry and update checks off. */
  env(modelUrl: string): Record<string, string>;
  /** Files to write first, by path within the throwaway HOME. */
  files(modelUrl: string): Record<string, string>;
  /** Where under HOME the CLI keeps its sessions, for tests that take them away. */
  sessionsDir: string;
  /** A model other than the default, which shows in the request's body or URL. */
  otherModel: string;
}
