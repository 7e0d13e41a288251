import { type Agent, type AgentEvent, createOrcr, loopNameFrom, OrcrError, orcr, type Run, type Turn } from "orcr";
import * as z4 from "zod";
import * as z3 from "zod/v3";

// Compiled, never run: what a user's editor must infer, and what it must refuse.

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function is<Expected>(): <Actual>(
  value: Actual,
  ...mismatch: Same<Actual, Expected> extends true ? [] : [never]
) => void;

const prompt = "hi";
const schema = z4.object({ safe: z4.boolean() });
type Verdict = { safe: boolean };

is<Turn>()(await orcr.agent.ask({ agent: "codex", name: "w", prompt }));
is<Turn>()(await orcr.agent.ask({ prompt, schema: { type: "object" } }));
is<Verdict>()((await orcr.agent.ask({ prompt, schema })).output);
is<number>()((await orcr.agent.ask({ prompt, schema: z3.string().transform(Number) })).output);
// It may return before there is an answer.
is<Verdict | null>()((await orcr.agent.ask({ prompt, schema, wait: 0 })).output);
is<Verdict | null>()((await orcr.agent.ask({ prompt, schema, failBlocked: false })).output);

const started = await orcr.agent.run({ prompt, schema });
is<string>()(started.dataDir);
is<Agent>()(started.agent);
is<Verdict | null>()((await started.wait()).output);
is<Verdict>()((await started.resume({ prompt, schema })).output);
is<Turn>()(await started.fork("another way"));
await started.send("more");
await orcr.agent.kill({ target: ["a", "b"] as const });
is<number>()(await createOrcr({ cwd: "/" }).scope(loopNameFrom("a/b"), async () => 1));

const team = await orcr.fanout({ items: ["a", { b: 1 }], prompt, schema });
is<Verdict | null>()(team.items[0].turn.output);
is<Turn>()((await orcr.verify({ prompt, agent: ["claude", "codex"] })).skeptics[0].turn);
is<Turn[]>()((await orcr.agent.wait({ target: "*" })).turns);
is<Run>()((await orcr.workflow.run({ name: "audit", command: ["./audit.sh"], maxBudgetUsd: 5 })).run);
is<Run | null>()((await orcr.loop.create({ name: "nightly", cron: "0 3 * * *", command: "./a.sh" })).loop.last_run);
for await (const line of orcr.workflow.logs({ run: "audit", follow: true })) is<string>()(line.text);

// The input says which kind of result it will be.
is<string[]>()((await orcr.tick()).started);
is<boolean>()((await orcr.tick({ print: true })).installed);
is<string>()((await orcr.contract({ verb: "top" })).verb.usage);
is<string>()((await orcr.trace({ target: "a" })).spans[0].name);

for await (const event of orcr.events({ follow: true })) {
  is<AgentEvent>()(event);
  if (event.type === "tool_call") is<string>()(event.data.name);
}

for await (const line of orcr.agent.ask({ prompt, stream: true, deltas: true })) {
  if (line.kind === "delta") is<string>()(line.text);
}
// @ts-expect-error
await orcr.agent.ask({ prompt, deltas: true });

try {
  await orcr.agent.ask({ prompt, stream: true }).result;
} catch (error) {
  if (error instanceof OrcrError && error.code === "timeout" && error.kind === "turn") is<Turn>()(error.result);
}

// @ts-expect-error
await orcr.agent.ask({ promt: "hi" });
// @ts-expect-error
await orcr.agent.ask({ prompt, permissions: "everything" });
// @ts-expect-error
await orcr.agent.kill({});
// @ts-expect-error
await orcr.mcp();
// @ts-expect-error
await orcr.workflow.run({ name: 1 });
// @ts-expect-error
await orcr.agent.run({ prompt, env: { A: "1" } });
