import { dirname, join } from "node:path";
import type { Environment } from "../../../os/environment.js";
import { Tail } from "../../../os/streams/tail.js";
import type { TuiSetup } from "../../shared/tui.js";
import type { Overrides } from "../settings/overrides.js";

// When another model answers in place of the requested one, no rollout or hook says so. Only the TUI's log does.

const LOG = "codex-tui.log";
const REROUTED = /^\S+ +WARN .*\bturn\.id=([\w-]+).*: server reported model (\S+) while requested model was /;

/** The settings that make the TUI write its log in the pane's folder. */
export function logSettings({ RUST_LOG }: Environment, setup: TuiSetup): { overrides: Overrides; env: Environment } {
  return {
    overrides: { log_dir: dirname(setup.file(LOG, "")) },
    env: RUST_LOG ? { RUST_LOG: `${RUST_LOG},codex_core=info` } : {},
  };
}

export class Reroutes {
  private readonly log: Tail;

  constructor(folder: string) {
    this.log = new Tail(join(folder, LOG));
  }

  /** The models that have answered in place of the one asked for, in these turns, since the last look. */
  *read(turnIds: ReadonlySet<string>): Generator<string> {
    for (const line of this.log.lines()) {
      if (!line.includes("server reported model")) continue;
      const [, turnId = "", model = ""] = REROUTED.exec(line.toString()) ?? [];
      if (turnIds.has(turnId)) yield model;
    }
  }
}
