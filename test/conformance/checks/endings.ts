import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { reply } from "../../support/model/script.js";
import type { Check } from "../trial.js";

const STALL_MS = 6000;

export const endingChecks: Check[] = [
  {
    name: "a model's refusal fails the turn, with the provider's word for it",
    cutsReply: true,
    playlist: true,
    async run({ setUp }) {
      const world = await setUp();
      world.model.play(reply(["I was about to"], "refusal"));
      const { error } = await world.fails("agent_failed", "agent ask hello");
      expect(JSON.stringify(error.details)).toMatch(/refusal|filter|safety/i);
    },
  },
  {
    name: "a model that falls silent ends the turn as a stall, and a slow tool doesn't",
    playlist: true,
    async run({ setUp }) {
      const world = await setUp({ animated: true, config: { stall_timeout: `${STALL_MS}ms`, transient_retries: 0 } });
      const gate = world.gate();
      await world.ok("agent run --name a", gate.prompt);
      await gate.reached();
      await sleep(STALL_MS + 1000);
      expect((await world.agent("a")).status).toBe("working");

      world.model.play("silence");
      gate.open();
      const { result, error } = await world.fails("timeout", "agent wait a");
      expect(error.details).toMatchObject({ of: "stall" });
      expect(result.turns).toMatchObject([{ status: "timed_out", text: null }]);
      await expect.poll(() => world.processes().filter(({ agent }) => agent === "a")).toEqual([]);
    },
  },
];
