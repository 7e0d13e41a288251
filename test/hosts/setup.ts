import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished } from "vitest";
import which from "which";
import { PANE_HOSTS, type PaneHost } from "../../src/hosts/registry.js";
import type { AttachCommand, DriverOptions, Pane, PaneDriver } from "../../src/hosts/shared/driver.js";
import { sessionAt } from "../support/herdr/places.js";
import { publishedSchemas, realHerdr, trafficChecker } from "../support/herdr/schemas.js";
import { traffic } from "../support/herdr/wire.js";
import { scratchFolder } from "../support/stage.js";

const checkTraffic = trafficChecker(publishedSchemas());

export const TMUX = { title: "tmux", host: "tmux", program: which.sync("tmux") };
export const STAND_IN = {
  title: "the herdr stand-in",
  host: "herdr",
  program: join(inject("stage"), "programs/herdr"),
};
export const SUBJECTS = [TMUX, STAND_IN, ...(realHerdr ? [{ title: "herdr", host: "herdr", program: realHerdr }] : [])];

export const eventually = <Value>(read: () => Value) => expect.poll(read);
export const bracketed = (text: string) => `\x1b[200~${text}\x1b[201~`;
export const failsWith = (code: string) => ({ failure: { code } });

/**
 * A driver in a throwaway HOME, and what the tests do with one. After the test all is stopped and removed, and what
 * went over the stand-in's socket is validated against herdr's schemas.
 */
export async function setUp(subject: typeof TMUX) {
  const home = scratchFolder();
  const env = { HOME: home, PATH: process.env.PATH as string, TERM: "xterm-256color", LANG: "C.UTF-8" };
  const opened: PaneDriver[] = [];
  onTestFinished(async () => {
    for (const driver of opened) await driver.stop().catch(() => {});
    const exchanges = ["orcr", "mine"].flatMap((name) => traffic(sessionAt(env, name)));
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
    expect(checkTraffic(exchanges)).toEqual([]);
  });

  async function open(options: Partial<DriverOptions> = {}, { host, program } = subject) {
    const { stateDir = join(home, "state") } = options;
    mkdirSync(stateDir, { recursive: true });
    const { open } = PANE_HOSTS.find(({ name }) => name === host) as PaneHost;
    opened.push(await open({ program, session: "orcr", stateDir, env, ...options }));
    return opened[opened.length - 1];
  }

  const driver = await open();

  async function start(label: string, { workspace = "w", argv = ["sleep", "600"], cwd = home, on = driver } = {}) {
    return (await on.create({ workspace, label, cwd, argv })) as Pane;
  }

  /** A pane whose program asks for bracketed paste and keeps every byte that it gets. */
  async function recorder(label: string) {
    const file = join(home, `${label}.input`);
    const script = 'stty raw -echo; printf "\\033[?2004hready $1"; exec cat > "$0"';
    const pane = await start(label, { argv: ["sh", "-c", script, file, label] });
    await eventually(() => driver.read(pane)).toContain("ready");
    return { pane, received: () => readIfThere(file) };
  }

  /** Runs an attach command in a terminal, as a person would. */
  async function view(command: AttachCommand) {
    const desk = await open({ session: "desk" }, TMUX);
    const variables = Object.entries(command.env).map(([name, value]) => `${name}=${value}`);
    const pane = await start("viewer", { on: desk, argv: ["env", "-i", ...variables, ...command.argv] });
    return {
      screen: () => desk.read(pane),
      type: (text: string) => desk.type(pane, { text }),
      isOpen: async () => (await desk.list()).some(({ terminal }) => terminal === pane?.terminal),
    };
  }

  const run = (args: string[], extra = {}) =>
    execFileSync(subject.program, args, { env: { ...env, ...extra }, encoding: "utf8", stdio: "pipe" });

  return { home, env, driver, open, start, recorder, view, run };
}

export function readIfThere(file: string) {
  return existsSync(file) ? readFileSync(file, "utf8") : "";
}

export async function places(driver: PaneDriver) {
  return (await driver.list()).map(({ workspace, label }) => `${workspace} ${label}`).sort();
}
