import type { Config } from "../config/defaults.js";
import type { HostName } from "../contract/vocabulary.js";
import type { DriverOptions, PaneDriver } from "./shared/driver.js";
import { OLDEST } from "./shared/versions.js";
import { socketOf } from "./tmux/socket.js";

export interface PaneHost {
  /** Also the name of its program. */
  name: HostName;
  oldestVersion: string;
  installHint: string;
  /** Whether the host `auto` means this one when it is installed. */
  automatic: boolean;
  /** Whether it has an integration of its own with each provider. */
  integrates: boolean;
  /** Variables that say which pane a process is in. They never pass from a caller to an agent. */
  markers: RegExp;
  /** Where it keeps the socket of orcr's session, if that is outside ORCR_HOME. A confined agent can't see it. */
  privatePaths: string[];
  /** The name of the session that orcr owns. */
  session(config: Config): string;
  /** The socket by which a person's own client reaches that session. Absent if the session's name is enough. */
  socket?(options: Pick<DriverOptions, "stateDir" | "session">): string;
  /** Loads the driver, without running the host. */
  open(options: DriverOptions): Promise<PaneDriver>;
  /** What the driver relies on, as JSON for `contract/`. Absent if the host has no schema to compare it with. */
  contract?(): Promise<object>;
}

/** Any verb may load this file, so a driver's code is imported only by `open`. */
export const PANE_HOSTS: readonly PaneHost[] = [
  {
    name: "herdr",
    oldestVersion: OLDEST.herdr,
    installHint: `Install herdr ${OLDEST.herdr} or later (https://github.com/herdrdev/herdr), or use \`--host headless\`.`,
    automatic: true,
    integrates: true,
    markers:
      /^HERDR_(ENV|AGENT|SESSION|(CLIENT_)?SOCKET_PATH|BIN_PATH|STARTUP_CWD|(WORKSPACE|TAB|PANE)_ID|ACTIVE_\w+)$/,
    privatePaths: ["~/.config/herdr/sessions"],
    session: (config) => config.herdr.session,
    open: async (options) => (await import("./herdr/driver.js")).herdrDriver(options),
    contract: async () => (await import("./herdr/operations.js")).DRIVER_CONTRACT,
  },
  {
    name: "tmux",
    oldestVersion: OLDEST.tmux,
    installHint: `Install tmux ${OLDEST.tmux} or later (\`apt install tmux\`, \`brew install tmux\`), or use \`--host headless\`.`,
    automatic: false,
    integrates: false,
    markers: /^TMUX(_PANE)?$/,
    privatePaths: [],
    session: () => "orcr",
    socket: (options) => socketOf(options).path,
    open: async (options) => (await import("./tmux/driver.js")).tmuxDriver(options),
  },
];
