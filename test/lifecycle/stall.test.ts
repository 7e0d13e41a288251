import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { createWorld } from "../support/world.js";

const STALL_MS = 3000;

test.each(["headless", "tmux"])(
  "on %s, silence ends a turn, unless a tool or a question is its cause",
  async (host) => {
    const world = await createWorld({ config: { host, stall_timeout: `${STALL_MS}ms`, transient_retries: 0 } });
    const gate = world.gate();
    await world.ok("agent run --name tool", `${gate.prompt}\ndone`);
    await world.ok("agent ask --name question", "@ask Which?");
    await gate.reached();
    const { error, result } = await world.fails("timeout", "agent ask --name silent", "@sleep 1h");
    expect(error.details).toMatchObject({ of: "stall" });
    expect(result).toMatchObject({ status: "timed_out", agent: { exit_reason: "timeout" } });
    gate.open();
    expect((await world.ok("agent wait tool")).turns[0].text).toBe("done");
    expect((await world.ok("agent answer question this")).text).toBe("this");
  },
);

test("a check that takes longer is no stall", async () => {
  const world = await createWorld({ config: { stall_timeout: `${STALL_MS}ms`, transient_retries: 0 } });
  const gate = world.gate();
  const asking = world.start("agent ask hello --check", gate.prompt.replace("@sh ", ""));
  await gate.reached();
  await sleep(STALL_MS + 1000);
  gate.open();
  expect((await asking.outcome()).result).toMatchObject({ status: "completed", semantic_outcome: "validated" });
});
