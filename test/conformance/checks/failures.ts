import { expect } from "vitest";
import { kill } from "../../support/machine.js";
import type { Check } from "../trial.js";

const STRAY = `require("child_process").spawn("sleep", ["1000"], { detached: true, stdio: "ignore" });
require("fs").writeFileSync("strayed", "");`;

export const failureChecks: Check[] = [
  {
    name: "a bad key and a usage limit leave the agent able to go on, and any other API error fails it",
    needs: ["resume"],
    async run({ setUp }) {
      const world = await setUp({ animated: true });
      const login = await world.fails("login_required", "agent ask --name a", "@block login");
      expect(login.result).toMatchObject({ status: "blocked", blocked: { kind: "login" }, text: null });
      // A provider that is left to itself tries ten times, for minutes.
      expect(world.model.requests.length).toBeLessThan(6);

      const limit = await world.fails("rate_limited", "agent resume a", "@block limit");
      expect(limit.result).toMatchObject({ status: "blocked", blocked: { kind: "limit" }, text: null });

      const { result, error } = await world.fails("agent_failed", "agent resume a", "@fail no such luck");
      expect(error.message).toContain("no such luck");
      expect(result).toMatchObject({ agent: { exit_reason: "failed" }, native_status: "failed", text: null });
    },
  },
  {
    name: "kill returns when the provider and its tools are gone, those in a session of their own too",
    async run({ setUp }) {
      const world = await setUp();
      world.write("stray.js", STRAY);
      await world.ok("agent run --name a", "@sh node stray.js");
      await expect.poll(() => world.exists("strayed")).toBe(true);
      await world.ok("agent kill a");
      expect(world.processes().filter(({ agent }) => agent === "a")).toEqual([]);
    },
  },
  {
    name: "when the provider dies the turn fails, and the tool that it orphaned is stopped",
    async run({ setUp, host }) {
      const world = await setUp();
      const gate = world.gate();
      await world.ok("agent run --name a", gate.prompt);
      await gate.reached();
      const isTool = ({ command }) => command.includes("gate.open") || command.startsWith("sleep");
      for (const { pid } of world.processes().filter((one) => one.agent === "a" && !isTool(one))) kill(pid);

      const { result, error } = await world.orcr("agent wait a");
      expect(host === "headless" ? ["agent_failed"] : ["agent_failed", "agent_lost"]).toContain(error?.code);
      expect(result.turns).toMatchObject([{ native_status: "unknown", text: null }]);
      await expect.poll(() => world.processes().filter(({ agent }) => agent === "a")).toEqual([]);
    },
  },
];
