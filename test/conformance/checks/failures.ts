import { expect } from "vitest";
import { kill } from "../../support/machine.js";
import { reply } from "../../support/model/script.js";
import { giveUpAtOnce } from "../../support/no-retries.js";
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
    name: "after a transient failure the turn goes on in the same session, which has the request once",
    needs: ["resume"],
    playlist: true,
    async run({ setUp }) {
      // A provider that goes on retrying by itself is stopped as a stall.
      const world = await setUp({ config: { transient_backoff: "1ms", stall_timeout: "10s" } });
      giveUpAtOnce(world);
      world.model.play(reply(["Seven."]));
      // Gemini drops a prompt that has failed, and so gets it again. Any other is told to go on.
      world.model.intercept = async () => {
        const { events } = await world.ok("agent inspect a");
        world.model.fail([events.some(({ type }) => type === "transient_retry") ? null : 500]);
        return false;
      };
      const turn = await world.ok("agent ask --name a", "Count the plums.");
      expect(turn).toMatchObject({ status: "completed", text: "Seven.", transient_retries: 1 });
      expect(world.model.requests.at(-1).prompts.join().match(/plums/g)).toHaveLength(1);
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
