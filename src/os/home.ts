import { join, resolve } from "node:path";
import { type Environment, userHome } from "./environment.js";
import { sha256 } from "./hash.js";

/** MCP server recipes, fingerprints of secrets, the rules of an ACP session, and the stacks of crashes. */
export const LASTING_FILES = ["mcp", "seen", "acp", "crashes"] as const;

/** The layout of ORCR_HOME. */
export class Home {
  readonly root: string;
  readonly store: string;
  readonly config: string;
  /** The file that is touched after each commit, to wake the verbs that wait. See bell.ts. */
  readonly bell: string;
  /** A second bell, touched only when a runner has something to do, so that runners don't wake each other. */
  readonly runnerBell: string;

  constructor(env: Environment) {
    this.root = resolve(env.ORCR_HOME || join(userHome(env), ".orcr"));
    this.store = this.path("orcr.db");
    this.config = this.path("config.json");
    this.bell = this.path("bell");
    this.runnerBell = this.path("runner-bell");
  }

  lockFile(holder: string): string {
    return this.path("locks", holder);
  }

  /** What a worker writes to stderr, which is nothing unless it crashes. */
  stderrFile(launch: string): string {
    return this.path("stderr", launch);
  }

  environmentFile(id: string): string {
    return this.path("env", id);
  }

  /** A file without secrets that stays after the agent's environment file is deleted. See `LASTING_FILES`. */
  lastingFile(kind: (typeof LASTING_FILES)[number], id: string): string {
    return this.path("env", kind, id);
  }

  dataDir(node: { path: string; id: string }): string {
    return this.path("data", node.path, node.id);
  }

  logFile(run: { path: string; id: string }): string {
    return join(this.dataDir(run), "run.log");
  }

  temporaryDir(id: string): string {
    return this.path("tmp", id);
  }

  /** Where the agent's tools find their tmux server. */
  tmuxDir(id: string): string {
    return this.path("tmux", id);
  }

  /** Holds the snapshots from which this folder's turns began, each under its turn's id. */
  snapshotsDir(folder: string): string {
    return this.path("snapshots", "folders", sha256(folder).slice(0, 32));
  }

  /** Holds the files that the agent's turns changed, as they were before and after. */
  changesDir(id: string): string {
    return this.path("snapshots", "changes", id);
  }

  channelDir(id: string): string {
    return this.path("channels", id);
  }

  path(...parts: string[]): string {
    return join(this.root, ...parts);
  }
}
