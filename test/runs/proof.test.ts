import { expect, test } from "vitest";
import { createRunWorld, killEverything } from "../support/runs.js";

const STEPS = Array.from({ length: 10 }, (_, index) => index + 1);

/**
 * Each step's prompt is made from the answer before it, so a wrong replay would change all that follows. The providers
 * take two steps in turn, so that each is cut in both ways.
 */
const WORKFLOW = `word=start
for step in ${STEPS.join(" ")}; do
  provider=$([ $((step % 4)) = 1 ] || [ $((step % 4)) = 2 ] && echo claude || echo codex)
  word=$(orcr agent ask -a $provider "@say step $step."$'\\n'"@sh echo $word $step | cksum | tr ' ' -" | jq -r .result.text | grep -Eo '[0-9]+-[0-9]+$')
  echo "$word"
done`;

test("ten steps, cut with kill -9 of every process at each step in turn, give the same result and repeat none", async () => {
  const world = await createRunWorld({ programs: ["claude", "codex"] });
  world.save("ten", WORKFLOW);
  const stepOf = ({ prompts }: { prompts: string[] }) => Number(/@say step (\d+)\./.exec(prompts.at(-1) ?? "")?.[1]);

  for (const step of STEPS) {
    // Odd steps are cut before their tool call, even ones after it.
    const cut = new Promise((resolve) => {
      world.model.intercept = (request) => {
        const reached = stepOf(request) === step && request.toolResults.length === 1 - (step % 2);
        // At once, so that the provider may have saved nothing of its session yet.
        if (reached) resolve(killEverything(world));
        return reached;
      };
    });
    expect((await world.start(step === 1 ? "workflow run ten" : "workflow resume ten").done).stdout).toBe("");
    await cut;
  }
  world.model.intercept = null;
  const { run, steps, stdout } = await world.ok("workflow resume ten");

  const plain = `word=start; for step in ${STEPS.join(" ")}; do word=$(echo $word $step | cksum | tr ' ' -); echo $word; done`;
  expect(stdout).toBe((await world.sh(plain)).stdout);
  expect(run).toMatchObject({ executions: 11, agent_count: 10, step_count: 10, steps_completed: 10 });
  expect(steps.map((step: { turn_number: number }) => step.turn_number)).toEqual(STEPS.map(() => 2));
  // The model was never asked about a step once the next had begun, and finished each one once.
  const seen = world.model.requests.map(stepOf).filter(Boolean);
  expect(seen).toEqual(STEPS.flatMap((step) => Array(step % 2 === 1 ? 3 : 4).fill(step)));
}, 300_000);
