import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { PaneKey } from "../../src/contract/pane-key.js";
import type { Pane } from "../../src/hosts/shared/driver.js";
import { paneHost } from "../../src/sessions/hosts.js";
import type { Subject } from "../conformance/subjects.js";
import { type Host, machineFor } from "../conformance/trial.js";
import type { WorldOptions } from "../support/world.js";

export type Desk = Awaited<ReturnType<typeof setUp>>;

/** A world whose default provider and host are these, and what a person can see and do in orcr's session there. */
export async function setUp(subject: Subject, host: Host, options: WorldOptions = {}) {
  const config = { host: host.name, ...options.config };
  const world = await host.createWorld(machineFor(subject, { ...options, config }));
  const stateDir = world.mkdir(join(world.orcrHome, "hosts"));
  const program = join(host.name === "tmux" ? join(world.stage, "system") : world.bin, host.name);
  const driver = await paneHost(host.name).open({ program, session: "orcr", stateDir, env: world.env });
  const pane = async (path: string) => (await driver.list()).find(({ label }) => label === path) as Pane;
  const screen = async (path: string) => driver.read(await pane(path));
  const press = async (path: string, ...keys: PaneKey[]) => driver.type(await pane(path), { keys });

  return {
    ...world,
    driver,
    pane,
    screen,
    press,
    /** Waits until the panes are exactly these, each as its workspace and its label. */
    untilPlaces: (...places: string[]) =>
      expect
        .poll(async () => (await driver.list()).map(({ workspace, label }) => `${workspace} ${label}`).sort(), {
          interval: 100,
        })
        .toEqual(places.sort()),
    /** Leaves the text in the prompt box. */
    async draft(path: string, text: string) {
      await driver.type(await pane(path), { text });
      await expect.poll(() => screen(path)).toContain(text.split(/[\n!]/).at(-1));
    },
    async type(path: string, text: string) {
      // A TUI that has yet to see its turn end refuses a command, and may hand a prompt back.
      if (subject.restingScreen) await expect.poll(() => screen(path)).toMatch(subject.restingScreen);
      await driver.type(await pane(path), { text, keys: ["enter"] });
    },
    /** Waits until no runner is left, so that what a person does next is met by nobody. */
    untilUnattended: () =>
      expect.poll(() => world.processes().filter(({ role }) => role?.startsWith("runner"))).toEqual([]),
    /** Waits until no process at all is left. */
    untilAtRest: () => expect.poll(world.processes, { interval: 200 }).toEqual([]),
    /** Waits until the agent's newest turn has these fields. */
    untilTurn: (path: string, fields: object) =>
      expect.poll(async () => (await world.ok("agent inspect", path)).turn, { interval: 400 }).toMatchObject(fields),
    /** Runs a command on orcr's tmux server. */
    async tmux(...args: string[]) {
      const socket = readdirSync(stateDir).find((name) => name.endsWith(".sock")) as string;
      expect(await world.run(["tmux", "-S", join(stateDir, socket), ...args]).done).toMatchObject({ code: 0 });
    },
  };
}
