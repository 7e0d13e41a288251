import type { DriverOptions, PaneDriver } from "./driver.js";

export interface PaneHost {
  name: string;
  /** What to look for on PATH. */
  program: string;
  installHint: string;
  /** Whether the host `auto` means this one when it is installed. */
  automatic: boolean;
  /** Starts nothing and calls nothing. */
  open(options: DriverOptions): Promise<PaneDriver>;
}

/** Any verb may load this file, so a driver's code stays behind `open`. */
export const PANE_HOSTS: readonly PaneHost[] = [
  {
    name: "tmux",
    program: "tmux",
    installHint: "Install tmux 3.2 or later (`apt install tmux`, `brew install tmux`), or use `--host headless`.",
    automatic: false,
    open: async (options) => new (await import("./tmux/driver.js")).TmuxDriver(options),
  },
];
