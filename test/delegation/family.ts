import { randomUUID } from "node:crypto";
import type { SpawnOptions } from "../support/machine.js";
import type { World } from "../support/world.js";

/** Starts an agent whose turn a gate will hold. `as` makes it the caller of a verb. */
export async function queued(world: World, path: string, flags = "", by: SpawnOptions = {}) {
  const gate = world.gate(path.replaceAll("/", "_"));
  const { agent } = await world.ok(`agent run --path /${path} ${flags}`, `${gate.prompt}\n@say ${path} is done`, by);
  return { ...gate, id: agent.id as string, as: { env: { ORCR_ID: agent.id } } };
}

/** The same, once it is in the middle of its turn. */
export async function working(...args: Parameters<typeof queued>) {
  const agent = await queued(...args);
  await agent.reached();
  return agent;
}

/** An agent to call as, which costs no process while it is idle. */
export async function idle(world: World, path: string, flags = "", by: SpawnOptions = {}) {
  const { agent } = await world.ok(`agent ask --gc never --path /${path} ${flags} hello`, by);
  return { id: agent.id as string, as: { env: { ORCR_ID: agent.id } } };
}

/** A line of a prompt that has the agent run a verb on another prompt, and adds that one's answer to its own. */
export function delegate(world: World, verb: string, prompt: string) {
  const file = world.write(`../prompts/${randomUUID()}`, prompt);
  return `@sh orcr ${verb} --prompt-file ${file} | jq -r '.error.code // .result.text // empty'`;
}

/** The status of each live agent, by path. */
export async function statuses(world: World) {
  const { agents } = await world.ok("agent ls");
  return Object.fromEntries(agents.map(({ path, status }: { path: string; status: string }) => [path, status]));
}

/** The newest turn, once the agent and all below it are quiet. */
export async function lastTurn(world: World, path: string) {
  return (await world.orcr("agent wait --tree", path)).result.turns[0];
}

export const waitingFor = (detail: string) => ({ activity: { kind: "waiting", detail } });
