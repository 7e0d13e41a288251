import { expect } from "vitest";
import type { Check } from "../trial.js";

const QUESTION = "@ask Which colour? | Red | Blue";

export const questionChecks: Check[] = [
  {
    name: "a question blocks the turn, and the answer continues that turn",
    needs: ["questions"],
    async run({ setUp }) {
      const world = await setUp();
      const asked = await world.ok("agent ask --name a", QUESTION);
      expect(asked).toMatchObject({
        agent: { status: "blocked" },
        status: "blocked",
        blocked: {
          kind: "question",
          questions: [{ text: "Which colour?", options: [{ label: "Red" }, { label: "Blue" }], multiple: false }],
        },
      });
      expect(await world.ok("agent answer a blue")).toMatchObject({
        agent: { session_id: asked.agent.session_id },
        status: "completed",
        turn_number: 1,
        text: expect.stringContaining("Blue"),
      });
    },
  },
  {
    name: "a question can be answered, in the same session, when no process holds it any more",
    needs: ["questions", "resume"],
    async run({ setUp, host }) {
      const world = await setUp({ config: { question_hold: 0 } });
      const asked = await world.ok("agent ask --name a", QUESTION);
      if (host === "headless") await expect.poll(world.processes).toEqual([]);
      expect(await world.ok("agent answer a", "Green, please")).toMatchObject({
        agent: { session_id: asked.agent.session_id },
        status: "completed",
        turn_number: 1,
        text: expect.stringContaining("Green, please"),
      });
    },
  },
];
