import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Host } from "../conformance/trial.js";
import { sessionAt } from "../support/herdr/places.js";
import { publishedSchemas, realHerdr, trafficChecker } from "../support/herdr/schemas.js";
import { traffic } from "../support/herdr/wire.js";
import { createWorld, type World } from "../support/world.js";

const checkTraffic = trafficChecker(publishedSchemas());

export const TMUX: Host = { name: "tmux", createWorld };

/** The stand-in, with its integrations installed. What goes over its socket is held against herdr's schemas. */
export const HERDR: Host = {
  name: "herdr",
  async createWorld({ programs = [], ...options }) {
    const world = await createWorld({ ...options, programs: [...programs, "herdr"] });
    world.onCleanUp(() => expect(checkTraffic(traffic(sessionAt(world.env, "orcr")))).toEqual([]));
    return withIntegrations(world, programs);
  },
};

const REAL_HERDR: Host = {
  name: "herdr",
  async createWorld(options) {
    const world = await createWorld(options);
    symlinkSync(realHerdr as string, join(world.bin, "herdr"));
    return withIntegrations(world, options.programs ?? []);
  },
};

/** The stand-in, and herdr itself if it is on PATH. */
export const HERDRS = realHerdr ? [HERDR, REAL_HERDR] : [HERDR];
export const HOSTS = [TMUX, ...HERDRS];

/** A command that prints the answer of the world's own stand-in to a ping, or else `unreachable`. */
export function pingHerdr(world: World) {
  const line = JSON.stringify(`${JSON.stringify({ id: "1", method: "ping", params: {} })}\n`);
  const client = `net.connect(process.argv[1]).on("error", () => console.log("unreachable"))`;
  return `node -e 'const s = ${client}; s.write(${line}); s.pipe(process.stdout)' ${sessionAt(world.env, "orcr").socket}`;
}

/** What herdr's hooks have told orcr's session. */
export function reportedSessions(world: World) {
  return traffic(sessionAt(world.env, "orcr")).filter(({ request }) => request.method === "pane.report_agent_session");
}

async function withIntegrations(world: World, programs: string[]) {
  for (const provider of programs.filter((name) => name === "claude" || name === "codex")) {
    world.mkdir(`../.${provider}`);
    expect(await world.run(["herdr", "integration", "install", provider]).done).toMatchObject({ code: 0 });
  }
  return world;
}
