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
  /** What the driver relies on, as JSON for `contract/`. Absent if the host has no schema to hold it against. */
  contract?(): Promise<object>;
}

/** Any verb may load this file, so a driver's code stays behind `open`. */
export const PANE_HOSTS: readonly PaneHost[] = [
  {
    name: "herdr",
    program: "herdr",
    installHint: "Install herdr 0.8.0 or later (https://github.com/herdrdev/herdr), or use `--host headless`.",
    automatic: true,
    open: async (options) => new (await import("./herdr/driver.js")).HerdrDriver(options),
    contract: async () => (await import("./herdr/operations.js")).DRIVER_CONTRACT,
  },
  {
    name: "tmux",
    program: "tmux",
    installHint: "Install tmux 3.2 or later (`apt install tmux`, `brew install tmux`), or use `--host headless`.",
    automatic: false,
    open: async (options) => new (await import("./tmux/driver.js")).TmuxDriver(options),
  },
];
