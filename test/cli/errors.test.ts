import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { expectGolden } from "../support/golden.js";
import { kill } from "../support/machine.js";
import { editStore } from "../support/store.js";
import { type Command, createWorld, type Outcome, type World } from "../support/world.js";

/** Runs the commands in turn, and gives the last one's outcome. */
const after =
  (...commands: Command[]) =>
  async (world: World) => {
    const outcomes = [];
    for (const command of commands) outcomes.push(await world.orcr(...command));
    return outcomes.at(-1);
  };

async function held(world: World) {
  // One process, which the mock leaves for orcr to stop.
  const asking = world.start("agent ask --name a", "@sh trap '' TERM; exec sleep 600");
  await expect.poll(() => world.processes().map(({ command }) => command)).toContain("sleep 600");
  await world.untilAgent("a", { activity: { kind: "tool" } });
  return asking;
}

async function withoutTranscript(world: World, ...command: Command) {
  const { agent } = await world.ok("agent ask --name a hello");
  rmSync(`${agent.data_dir}/${agent.session_id}.jsonl`);
  return world.orcr(...command);
}

const CAUSES: Record<string, (world: World) => Promise<Outcome>> = {
  usage: after(["agent aks"]),
  invalid_input: after(["agent ask hello --timeout 30"]),
  ambiguous: after(["agent ask --name a hi"], ["agent ask --name b hi"], ["agent inspect *"]),
  unsupported: after(["agent ask hello --surface task --label Review"]),
  agent_failed: after(["agent ask --name a @crash"]),
  output_invalid: after(["agent ask --name a hello --check false"]),
  invalid_state: after(["agent ask --name a hello"], ["agent kill a"]),
  path_in_use: after(["agent run --name a hello"], ["agent run --name a hello"]),
  key_conflict: after(["agent ask --key k one"], ["agent ask --key k two"]),
  not_found: after(["agent run --path review/auth hello"], ["agent wait auth"]),
  integration_missing: after(["agent ask -a codex hello"]),
  host_unavailable: after(["agent ask --host herdr hello"]),
  login_required: after(["agent ask --name a", "@block login"]),
  limit_exceeded: after(["agent ask --name a --max-tokens 10 hello"]),
  rate_limited: after(["agent ask --name a", "@block limit 1h"]),
  not_permitted: after(["agent ask --name a --profile reviewer", "@write a b"]),
  blocked: after(["agent ask --name a --fail-blocked", "@ask Which database? | Postgres | SQLite"]),
  continuity_unverified: (world) => withoutTranscript(world, "agent resume a again"),
  transcript_unavailable: (world) => withoutTranscript(world, "agent logs a"),
  async timeout(world) {
    await held(world);
    return world.orcr("agent wait a --wait 1ms");
  },
  async agent_stopped(world) {
    const asking = await held(world);
    await world.ok("agent kill a");
    return asking.outcome();
  },
  async agent_lost(world) {
    // The provider is given no tool to run, so that none is listed by its pid.
    const asking = world.start("agent ask --name a", "@sleep 1h");
    await world.untilAgent("a", { status: "working" });
    for (const { pid, role } of world.processes()) if (role?.startsWith("runner")) kill(pid);
    return asking.outcome();
  },
  async interrupted(world) {
    const asking = await held(world);
    asking.child.kill("SIGINT");
    return asking.outcome();
  },
  async mailbox_full(world) {
    await held(world);
    return world.orcr("agent send a -p -", { input: "x".repeat(100_001) });
  },
  protocol_mismatch(world) {
    world.configure({ providers: { custom: { acp: [`${world.stage}/programs/scripted-acp`, "--protocol-2"] } } });
    return world.orcr("agent ask --name a -a custom --permissions bypass hello");
  },
  config_invalid(world) {
    world.configure({ max_liv: 3 });
    return world.orcr("agent ls");
  },
  store_unavailable(world) {
    world.write("../.orcr/orcr.db", "This is not a database, whatever its name says.");
    return world.orcr("agent ls");
  },
  async internal(world) {
    await world.ok("agent ls");
    editStore(world, "DROP VIEW agent_nodes");
    const outcome = await world.orcr("agent ls");
    expect(outcome.error.details.stack).toContain("SqliteError");
    outcome.error.details.stack = "<stack>";
    return outcome;
  },
};

test.for(Object.keys(CAUSES))("%s", async (code) => {
  const world = await createWorld();
  const { envelope } = await CAUSES[code](world);
  expect(envelope.error.code).toBe(code);
  await expectGolden(world, `errors/${code}.json`, envelope);
});
