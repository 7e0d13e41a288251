import { expect } from "vitest";
import { reply } from "../../support/model/script.js";
import type { Check } from "../trial.js";

const CALL = { type: "shell", command: "true" } as const;

export const answerChecks: Check[] = [
  {
    name: "the answer is the last thing that the model said, in all its pieces, and the turn names that model",
    needs: ["resume"],
    playlist: true,
    async run({ setUp }) {
      const world = await setUp();
      world.model.play(reply(["Let me look.", CALL]), reply(["first", "second"]));
      const turn = await world.ok("agent ask --name a --gc never hello");
      expect(turn).toMatchObject({ status: "completed", text: expect.stringMatching(/^first\s*second$/) });
      expect(JSON.stringify(world.model.requests.at(-1))).toContain(turn.model);

      world.model.play(reply(["the answer", CALL]), reply([]));
      expect(await world.ok("agent resume a hello")).toMatchObject({ status: "completed", text: "the answer" });

      world.model.play(reply([]));
      const { result } = await world.fails("agent_failed", "agent resume a hello");
      expect(result.text).toBeNull();
    },
  },
  {
    name: "a reply that is cut at the model's limit is given whole, or fails its turn",
    cutsReply: true,
    playlist: true,
    async run({ setUp }) {
      const world = await setUp();
      world.model.play(reply(["unbro"], "max_tokens"), reply(["ken"]));
      const { result, error } = await world.orcr("agent ask hello");
      expect(["unbroken", "agent_failed"]).toContain(error?.code ?? result.text);

      world.model.play(reply(["on and "], "max_tokens"));
      await world.fails("agent_failed", "agent ask hello");
    },
  },
];
