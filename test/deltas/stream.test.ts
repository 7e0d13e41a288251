import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runProgram } from "../sdk/program.js";
import { createWorld, type World } from "../support/world.js";
import { runsOf, textsOf } from "./lines.js";

const STREAM = "--stream --deltas";
const filesOfListeners = ({ orcrHome }: World) => readdirSync(join(orcrHome, "deltas"), { recursive: true });

test("ask gets the first delta and a late wait the whole message, while stopped and dead listeners hold up nothing", async () => {
  const world = await createWorld();
  const gate = world.gate();
  const rest = "much more than a pipe holds ".repeat(20_000);
  world.write("prompt", `first\n${gate.prompt}\n${rest}`);
  const ask = world.start(`agent ask -a mock --name a --prompt-file prompt ${STREAM}`);
  await gate.reached();
  const [late, stopped, dead] = [1, 2, 3].map(() => world.start(`agent wait a ${STREAM}`));
  for (const one of [ask, late, stopped, dead]) await expect.poll(() => textsOf(one.lines())).toEqual(["first"]);
  expect(filesOfListeners(world).filter((name) => String(name).endsWith(".spool"))).toEqual([]);
  stopped.child.kill("SIGSTOP");
  dead.child.kill("SIGKILL");
  await dead.done;
  gate.open();

  const { result, lines } = await ask.outcome();
  expect(result.text).toBe(`first\n${rest}`);
  expect(lines.find(({ kind }) => kind === "delta")).toEqual({
    v: 1,
    kind: "delta",
    agent_id: result.agent.id,
    path: "a",
    turn_number: 1,
    text: "first",
  });
  const order = lines.map(({ kind, type }) => type ?? kind).filter((one) => /delta|tool_|message|outcome/.test(one));
  expect(order).toEqual(["delta", "tool_call", "tool_result", "delta", "message", "outcome"]);
  await expect.poll(() => world.processes().filter(({ role }) => role?.startsWith("runner"))).toEqual([]);
  stopped.child.kill("SIGCONT");
  for (const one of [ask, late, stopped]) expect(textsOf((await one.outcome()).lines).join("")).toBe(result.text);
  expect(filesOfListeners(world)).toEqual([]);
});

test("each agent of a fan-out or a workflow has its own deltas, and other agents' stay out", async () => {
  const world = await createWorld({ config: { default_provider: "mock" } });
  world.write("items", "one\ntwo\n");
  const [team, run] = await Promise.all([
    world.orcr(`fanout --name job --items items ${STREAM} -p {item}`),
    world.orcr(`workflow run flow ${STREAM} -- orcr agent ask --name step three`),
  ]);
  const said = ({ lines }: typeof team) =>
    lines.flatMap(({ kind, path, text }) => (kind === "delta" ? `${path} ${text}` : [])).sort();
  expect([said(team), said(run)]).toEqual([["job/0 one", "job/1 two"], [`${run.result.run.path}/step three`]]);
});

test("text that a fallback or a failure leaves unfinished is marked as cut", async () => {
  const world = await createWorld({ config: { default_provider: "mock" } });
  const [fellBack, failed] = await Promise.all([
    world.orcr(`agent ask --model big --fallback mock:small ${STREAM}`, "half\n@on big @block limit\nwhole"),
    world.fails("agent_failed", `agent ask ${STREAM}`, "half\n@fail no"),
  ]);
  expect(runsOf(fellBack.lines)).toEqual([
    ["half", "cut"],
    [fellBack.result.text, "message"],
  ]);
  expect(runsOf(failed.lines)).toEqual([["half", "cut"]]);
});

test("the store keeps no delta", async () => {
  const world = await createWorld();
  // The script keeps the text out of the prompt, and the failure keeps it out of any message.
  const script = world.write("../script.json", '[{"match": "", "reply": "fleeting words\\n@fail no"}]');
  const { lines } = await world.fails("agent_failed", `agent ask ${STREAM} hi`, { env: { ORCR_MOCK_SCRIPT: script } });
  expect(textsOf(lines)).toEqual(["fleeting words"]);
  expect(await world.sh("grep -as 'fleeting words' ~/.orcr/orcr.db*")).toMatchObject({ stdout: "" });
  expect((await world.sh("grep -as agent_failed ~/.orcr/orcr.db*")).stdout).not.toBe("");
});

test("a secret that is split between deltas is redacted, whether it is the agent's or the listener's", async () => {
  const world = await createWorld();
  const gate = world.gate();
  // The mock's deltas end at the ends of lines.
  const [agents, callers] = ["agent-4f\n9a1c77", "caller-8e\n2b6d90"];
  const halves = (secret: string) => secret.replace("\n", "\n@cost 0\n");
  const prompt = `start\n${gate.prompt}\n${halves(agents)}\n${halves(callers)}`;
  await world.ok("agent run -a mock --name a", prompt, { env: { AGENT_TOKEN: agents } });
  const wait = world.start(`agent wait a ${STREAM}`, { env: { CALLER_TOKEN: callers } });
  await expect.poll(() => textsOf(wait.lines())).toEqual(["start"]);
  gate.open();
  expect(runsOf((await wait.outcome()).lines)).toEqual([["start\n[AGENT_TOKEN]\n[CALLER_TOKEN]", "message"]]);
});

test("a listener that can't be written to is told so, and the turn goes on", async () => {
  const world = await createWorld();
  const gate = world.gate();
  const ask = world.start(`agent ask -a mock ${STREAM}`, `${gate.prompt}\nthe answer`);
  await gate.reached();
  await expect.poll(() => filesOfListeners(world).length).toBe(3);
  await world.sh("chmod 500 ../.orcr/deltas/*");
  gate.open();
  const { result, lines } = await ask.outcome();
  await world.sh("chmod 700 ../.orcr/deltas/*");
  expect([result.text, textsOf(lines)]).toEqual(["the answer", []]);
  expect(lines.find(({ type }) => type === "notice").data.message).toMatch(/no more deltas: EACCES/);
});

test("--deltas needs --stream and a verb that streams turns, and --stream alone has none", async () => {
  const world = await createWorld();
  expect((await world.fails("usage", "agent ask -a mock --deltas hi")).error.message).toBe("--deltas needs --stream.");
  await world.fails("usage", `events ${STREAM}`);
  expect(runsOf((await world.orcr("agent ask -a mock --stream hi")).lines)).toEqual([["", "other message"]]);
  expect(world.exists(join(world.orcrHome, "deltas"))).toBe(false);
});

test("the SDK iterates over deltas, and leaving the loop leaves nothing open", async () => {
  const world = await createWorld({ config: { default_provider: "mock" } });
  const seen = await runProgram(world, async ({ orcr, fs, failure }) => {
    const streamed = [];
    for await (const line of orcr.agent.ask({ prompt: "a\n@cost 0\nb", stream: true, deltas: true })) {
      if (line.kind === "delta") streamed.push(line.text);
    }
    const agent = await orcr.agent.run({ prompt: "early\n@sleep 1h" });
    for await (const { text } of agent.deltas()) {
      streamed.push(text);
      break;
    }
    const { code } = await failure(orcr.agent.ask({ prompt: "hi", deltas: true } as never));
    const { status } = (await agent.inspect()).turn;
    return { streamed, status, code, left: fs.readdirSync(`${process.env.HOME}/.orcr/deltas`) };
  });
  expect(seen).toEqual({ streamed: ["a", "\nb", "early"], status: "running", code: "usage", left: [] });
});
