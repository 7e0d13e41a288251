import fc from "fast-check";
import { expect, test } from "vitest";
import { sumUsage, type Usage } from "../../../src/contract/usage.js";
import { GROUPINGS, reportUsage } from "../../../src/services/logs/usage.js";
import { runs } from "../../support/seeds.js";
import { Core } from "../support/core.js";
import { HOUR, OVERLOAD, standby, usageLimit } from "../support/examples.js";

const request = fc.record({
  model: fc.constantFrom("large", "small", "unpriced"),
  input_tokens: fc.nat(1000),
  cached_input_tokens: fc.nat(100),
  output_tokens: fc.nat(100),
});
/** What one attempt uses, how long after the last it begins, and how it ends. */
const attempt = fc.record({
  requests: fc.array(request, { maxLength: 3 }),
  hours: fc.nat(30),
  end: fc.constantFrom("answer", "miss", "outage", "limit"),
});
const agents = fc.array(fc.array(attempt, { minLength: 1, maxLength: 6 }), { minLength: 1, maxLength: 4 });

type Request = typeof request extends fc.Arbitrary<infer Value> ? Value : never;
const costOf = ({ model, output_tokens }: Request) => (model === "unpriced" ? null : output_tokens / 64);
const added = (requests: Request[]) => sumUsage(requests.map((one) => ({ ...one, cost_usd: costOf(one) })));
const figures = ({ unpriced_turns, ...rest }: Usage) => rest;

test("every grouping and every split in time adds up to what the providers reported, and to the turns' usage", async () => {
  const property = fc.asyncProperty(agents, async (histories) => {
    const core = new Core({ transient_retries: 9 });
    const [start, turns] = [core.now, []];
    for (const [index, attempts] of histories.entries()) {
      const settings = {
        gc: "never",
        standbys: [1, 2, 3, 4, 5, 6].map((n) => standby(n % 2 ? "codex" : "claude", `m${n}`)),
      };
      const options = { retries: 9 };
      const a = core.start({ name: `team/${index}`, provider: "claude", settings, options });
      for (const { requests, hours, end } of attempts) {
        // Also past the pause before a retry.
        core.now += (hours + 1) * HOUR;
        core.tick();
        if (core.turn(a).ended_at !== null) core.resume(a, { options });
        const runner = core.working(a);
        for (let count = 1; count <= requests.length; count++) {
          const made = requests.slice(0, count);
          const usage = [...new Set(made.map(({ model }) => model))].map((model) => ({
            ...added(made.filter((one) => one.model === model)),
            model,
          }));
          runner.report({ type: "usage", usage, requests: count });
        }
        if (end === "answer") runner.complete();
        else if (end === "miss") runner.reject();
        else if (end === "outage") runner.fail(OVERLOAD);
        else runner.block(usageLimit(core.now + 1));
        runner.exit();
      }
      core.kill(a);
      core.stopRunners();
      turns.push(...core.store.turns.allOf(a.turn.agent_id));
    }

    const report = async (query: object) => (await reportUsage({ runtime: core, caller: core.caller() }, query)).result;
    const whole = await report({});
    expect(figures(whole.total)).toEqual(figures(added(histories.flat().flatMap(({ requests }) => requests))));
    expect(whole.total).toEqual(sumUsage(turns.map(({ usage }) => usage)));
    expect(whole.turns).toBe(turns.length);
    for (const by of GROUPINGS) {
      const { groups } = await report({ by });
      expect(figures(sumUsage(groups.map(({ usage }) => usage)))).toEqual(figures(whole.total));
    }
    // A turn has one path, so these groups' counts add up too.
    expect(sumUsage((await report({ by: "path" })).groups.map(({ usage }) => usage))).toEqual(whole.total);
    const cut = start + (histories[0][0].hours + 1) * HOUR;
    const halves = [await report({ until: cut }), await report({ since: cut })];
    expect(figures(sumUsage(halves.map(({ total }) => total)))).toEqual(figures(whole.total));
  });
  await fc.assert(property, runs(20));
});
