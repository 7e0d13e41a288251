import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { killEverything } from "../support/runs.js";
import { createWorld, type World } from "../support/world.js";

const RECIPE = resolve("docs/cookbook/temporal");
const TEMPORAL = which.sync("temporal", { nothrow: true, path: `${RECIPE}/server/bin:${process.env.PATH}` }) ?? "";
const READY = TEMPORAL !== "" && existsSync(join(RECIPE, "node_modules"));
const SKIPPED = "Skipped the Temporal recipe: install temporal or micromamba, then run scripts/set-up-temporal.sh.";
/** The recipe's packages are too large to copy to where the tests' usual user could read them. */
const AS_SELF = { privileged: true };

// One test, since each start of a worker costs seconds.
test("a fleet of two finishes every task through a dead worker and a dead machine, starting no agent twice", {
  timeout: 400_000,
}, async ({ skip }) => {
  if (!READY && !process.env.REQUIRE_TEMPORAL) {
    process.stderr.write(`${SKIPPED}\n`);
    skip(SKIPPED);
  }
  expect(READY, "the Temporal recipe is set up").toBe(true);
  execFileSync("npm", ["run", "-s", "build"], { cwd: RECIPE, stdio: ["ignore", "inherit", "pipe"] });
  const office = await startServer();
  const [a, b] = [await createFleetMachine(office), await createFleetMachine(office)];
  const submit = (id: string, ...prompts: string[]) => {
    const args = ["--id", id, ...prompts.flatMap((prompt) => ["-p", prompt]), "--", "-a", "mock"];
    return launch(office, ["node", join(RECIPE, "dist/submit.js"), ...args]).done;
  };
  const resultOf = async (task: ReturnType<typeof submit>) => {
    const { code, stdout, stderr } = await task;
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  };
  const counted = (name: string) => `@sh echo ${name} >> ${office.cwd}/starts`;

  // A's worker dies in the middle of two turns. Its agents live on.
  const first = await a.startWorker();
  const [survivorGate, cancelledGate] = [office.gate("survivor"), office.gate("cancelled")];
  const survivor = submit("survivor", `${counted("survivor")}\n${survivorGate.prompt}\nthe word is plum`, "@recall");
  const cancelled = submit("cancelled", `${counted("cancelled")}\n${cancelledGate.prompt}`);
  await Promise.all([survivorGate.reached(), cancelledGate.reached()]);
  // Any sooner, and B could have taken one of them.
  await b.startWorker();
  first.child.kill("SIGKILL");

  // B takes new work meanwhile, and none of A's.
  const meanwhile = await resultOf(submit("meanwhile", `${counted("meanwhile")}\nthe word is pear`, "@recall"));
  expect(meanwhile).toMatchObject({ machine: b.queue(), answers: [{}, { text: expect.stringContaining("pear") }] });
  const failed = await submit("failed", `${counted("failed")}\n@fail out of ideas`);
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining("agent_failed: out of ideas") });
  const rebootGate = office.gate("reboot");
  const rebooted = submit("rebooted", `${rebootGate.prompt}\nback again`);
  await rebootGate.reached();

  // Every process on B dies, as in a power cut. Then both machines start their workers again.
  await killEverything(b.world);
  rebootGate.open();
  await Promise.all([a.startWorker(), b.startWorker()]);
  expect(await resultOf(rebooted)).toMatchObject({
    machine: b.queue(),
    answers: [{ replayed: false, text: expect.stringContaining("back again") }],
  });

  await launch(office, [TEMPORAL, "workflow", "cancel", "--workflow-id", "cancelled"]).done;
  expect(await cancelled).toMatchObject({ code: 1, stderr: expect.stringContaining("Cancelled") });
  survivorGate.open();
  const { machine, answers } = await resultOf(survivor);
  expect(machine).toBe(a.queue());
  expect(answers).toMatchObject([
    { replayed: true, text: "the word is plum" },
    { replayed: false, session_id: answers[0].session_id, text: expect.stringContaining("plum") },
  ]);

  expect(office.read("starts").trim().split("\n").sort()).toEqual(["cancelled", "failed", "meanwhile", "survivor"]);
  expect(await a.agents()).toEqual(["completed after 2", "killed after 1"]);
  expect(await b.agents()).toEqual(["completed after 2", "completed after 2", "failed after 1"]);
});

/** A world with Temporal's server on loopback, from which tasks are submitted. */
async function startServer() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  const world = await createWorld({ env: { TEMPORAL_ADDRESS: `127.0.0.1:${port}` } });
  const offline = "--dynamic-config-value frontend.enableServerVersionCheck=false";
  const server = launch(world, [
    TEMPORAL,
    ...`server start-dev --headless --ip 127.0.0.1 -p ${port} ${offline}`.split(" "),
  ]);
  await expect.poll(() => server.output.stdout + server.output.stderr).toContain(`:${port}`);
  return world;
}

async function createFleetMachine(office: World) {
  const world = await createWorld({ env: { TEMPORAL_ADDRESS: office.env.TEMPORAL_ADDRESS } });
  world.onCleanUp(() => world.run(["orcr", "agent", "kill", "/**"], AS_SELF).done);
  return {
    world,
    queue: () => world.read(join(world.orcrHome, "temporal-queue")),
    async startWorker() {
      const worker = launch(world, ["node", join(RECIPE, "dist/worker.js")]);
      await expect.poll(() => worker.output.stdout + worker.output.stderr, { timeout: 120_000 }).toContain("queue is");
      return worker;
    },
    async agents() {
      const { agents } = await world.ok("agent ls --all", AS_SELF);
      return agents.map(({ exit_reason, turn_count }) => `${exit_reason} after ${turn_count}`).sort();
    },
  };
}

function launch(world: World, argv: string[]) {
  const running = world.run(argv, AS_SELF);
  world.onCleanUp(() => running.child.kill("SIGKILL"));
  return running;
}
