import { expect } from "vitest";
import { KEEPER_LABEL } from "../../src/hosts/herdr/session.js";
import { sessionAt } from "../support/herdr/places.js";
import { ask, isRunning } from "../support/herdr/wire.js";
import type { World } from "../support/world.js";

/** A herdr session in a world, as its user sees it. It is stopped after the test. */
export function herdrSession(world: World, name: string) {
  const session = sessionAt(world.env, name);
  const call = async (method: string, params = {}) => (await ask(session.socket, method, params)).result;
  const stop = async () => {
    if (await isRunning(session.socket)) await world.run(["herdr", "session", "stop", name]).done;
  };
  world.onCleanUp(stop);
  return {
    ...session,
    call,
    stop,
    async start() {
      world.run(["herdr", "--session", name, "server"]);
      await expect.poll(() => call("workspace.list").catch(() => null)).toBeTruthy();
    },
    /** A tab in a workspace of its own. Gives its pane's id. */
    async open(command: string[], label?: string): Promise<string> {
      const { tab_id } = (await call("workspace.create", { label: "theirs", cwd: world.cwd })).root_pane;
      const { layout } = await call("layout.apply", { tab_id, root: { type: "pane", label, command, cwd: world.cwd } });
      return layout.focused_pane_id;
    },
    /** Opens the whole session, as a person would. Gives a function that reads the notifications they have seen. */
    async attach() {
      const { output } = world.run(["herdr", "session", "attach", name]);
      await expect.poll(() => output.stdout).toContain("attached");
      return () => output.stdout.split("\n").slice(1, -1);
    },
    labels: async () =>
      (await call("pane.list")).panes.map(({ label }) => label ?? null).filter((label) => label !== KEEPER_LABEL),
  };
}
