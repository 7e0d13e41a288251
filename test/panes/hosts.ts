import { expect } from "vitest";
import type { Host } from "../conformance/trial.js";
import { sessionAt } from "../support/herdr/places.js";
import { publishedSchemas, trafficChecker } from "../support/herdr/schemas.js";
import { traffic } from "../support/herdr/wire.js";
import { createWorld } from "../support/world.js";

const checkTraffic = trafficChecker(publishedSchemas());

export const TMUX: Host = { name: "tmux", createWorld };

/** The stand-in, with its integrations installed. What goes over its socket is held against herdr's schemas. */
export const HERDR: Host = {
  name: "herdr",
  async createWorld({ programs = [], ...options }) {
    const world = await createWorld({ ...options, programs: [...programs, "herdr"] });
    for (const provider of programs.filter((name) => name === "claude" || name === "codex")) {
      world.mkdir(`../.${provider}`);
      expect(await world.run(["herdr", "integration", "install", provider]).done).toMatchObject({ code: 0 });
    }
    world.onCleanUp(() => expect(checkTraffic(traffic(sessionAt(world.env, "orcr")))).toEqual([]));
    return world;
  },
};
