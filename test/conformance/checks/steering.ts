import { expect } from "vitest";
import type { Check } from "../trial.js";

export const steeringChecks: Check[] = [
  {
    name: "send --now joins the running turn",
    needs: ["steer"],
    async run({ setUp }) {
      const world = await setUp();
      const gate = world.gate();
      await world.ok("agent run --name a", gate.prompt);
      await gate.reached();
      // Some providers take a message only once the tool call is over.
      const sending = world.start("agent send a --now", "Mind the gap");
      await expect.poll(async () => JSON.stringify(await world.ok("agent inspect a"))).toContain('"state":"sent"');
      gate.open();
      expect((await sending.outcome()).result).toMatchObject({ disposition: "joined_turn", turn_number: 1 });
      expect((await world.ok("agent wait a")).turns).toMatchObject([
        { turn_number: 1, status: "completed", text: expect.stringContaining("Mind the gap") },
      ]);
    },
  },
  {
    name: "interrupt ends the turn and stops its tool, and a message that was waiting goes on in the same session",
    needs: ["interrupt", "resume"],
    async run({ setUp, claims }) {
      const world = await setUp();
      const gate = world.gate();
      await world.ok("agent run --name a", gate.prompt);
      await gate.reached();
      if (!claims("steer")) await world.fails("unsupported", "agent send a --now hello");
      expect(await world.ok("agent send a @recall")).toMatchObject({ disposition: "queued", delivery: "not_sent" });

      const stopped = await world.ok("agent interrupt a");
      expect(stopped).toMatchObject({ turn_number: 1, status: "interrupted", native_status: "interrupted" });
      expect(world.processes().filter(({ command }) => command.includes("gate.open"))).toEqual([]);
      expect((await world.ok("agent wait a")).turns).toMatchObject([
        {
          agent: { status: "idle", session_id: stopped.agent.session_id },
          turn_number: 2,
          continuity: "verified",
          text: expect.stringContaining(gate.prompt),
        },
      ]);
    },
  },
];
