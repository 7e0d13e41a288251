import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { MachineOptions } from "./machine.js";
import { createWorld } from "./world.js";

/**
 * A world that shares V8's code cache with the others of its kind, since a program's first run in a home costs twice
 * the CPU of any later one. Not for a test of what orcr does with a home that is new.
 */
export async function createWarmWorld(options?: MachineOptions) {
  const world = await createWorld(options);
  const shared = join(world.stage, "code-cache");
  mkdirSync(shared, { recursive: true });
  chmodSync(shared, 0o777);
  symlinkSync(shared, join(world.mkdir(join(world.orcrHome, "cache")), "code"));
  return world;
}
