import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { readCues, replyTo } from "../../src/providers/mock/agent/cues.js";
import { compile } from "../sdk/program.js";
import { createWorld } from "../support/world.js";

describe("the file", () => {
  function saved(content: string | Buffer) {
    const folder = mkdtempSync(join(tmpdir(), "orcr-cues-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    writeFileSync(join(folder, "script.json"), content);
    return join(folder, "script.json");
  }
  const CUES = '[{"match": "(?i)^review", "reply": "one"},\r\n{"match": "b.g", "reply": "two"}, // Last.\r\n]';

  test.each(["utf8", "utf16le"] as const)("gives the first reply that matches, saved as %s", async (encoding) => {
    const file = saved(Buffer.from(`\ufeff${CUES}`, encoding));
    expect(await replyTo("REVIEW the bug", file)).toBe("one");
    expect(await replyTo("Do not\nreview the bug", file)).toBe("two");
    await expect(replyTo(`Plan\n${"x".repeat(9000)}`, file)).rejects.toThrow(
      `No entry of the mock script ${file} matches the prompt "Plan\\n${"x".repeat(194)}…".`,
    );
  });

  test("has no pattern that backtracks", async () => {
    const file = saved('[{"match": "^(a+)+$", "reply": "one"}, {"match": "", "reply": "two"}]');
    expect(await replyTo(`${"a".repeat(5000)}!`, file)).toBe("two");
  });

  test.each([
    ["", /it is empty/],
    ['{"match": "", "reply": ""}', /it is not a list/],
    ["[{]", /line 1, column 3/],
    ['[{"match": "", "reply": ""}, {"match": "a"}]', /entry 2: reply: /],
    ['[{"match": "", "reply": "", "flags": "i"}]', /entry 1: .*flags/],
    ['["a"]', /entry 1: /],
    ['[{"match": "a(", "reply": ""}]', /entry 1: match: .*missing closing \)/],
    ['[{"match": "(?=a)", "reply": ""}]', /entry 1: match: /],
  ])("is refused as %j", async (content, message) => {
    await expect(readCues(saved(content))).rejects.toThrow(message);
  });

  test("can't be a pipe, which could be read only once", async () => {
    const fifo = `${saved("")}.fifo`;
    execFileSync("mkfifo", [fifo]);
    await expect(readCues(fifo)).rejects.toThrow("not a regular file");
  });
});

const UNSCRIPTED = { env: { ORCR_MOCK_SCRIPT: undefined } };

/** Its claude only leaves a mark and fails. No other provider is installed. */
async function scripted(cues: Record<string, string>, config?: object) {
  const world = await createWorld({ config, env: { ORCR_MOCK_SCRIPT: "script.json" } });
  world.write("script.json", JSON.stringify(Object.entries(cues).map(([match, reply]) => ({ match, reply }))));
  world.write("../bin/claude", `#!/bin/sh\ntouch ${world.cwd}/spent\nexit 1\n`, 0o755);
  return world;
}

test("the mock stands in for any provider, takes its flags, and falls back as it would", async () => {
  const world = await scripted(
    {
      "(?m)^Review": '@on work @block limit 1h\n@on gemini @say {"safe": true}',
      safe: '@say {"evidence": "None.", "verdict": "upheld"}',
    },
    { providers: { work: { extends: "codex", env: { OPENAI_API_KEY: `\${NOT_SET}` } } } },
  );
  const flags = "-a work --fallback gemini --effort high --profile reviewer --surface task --label L --host tmux";
  const json = ["--mcp-config", '{"mcpServers": {"db": {"command": "true"}}}', "--schema", '{"type": "object"}'];
  expect(await world.ok(`agent ask ${flags} --max-budget-usd 1`, ...json, "Review\n@sh touch spent")).toMatchObject({
    agent: { provider: "mock" },
    output: { safe: true },
    fallbacks: [{ provider: "mock", code: "rate_limited" }],
  });
  expect(await world.ok("verify -a claude,codex --skeptics 2", "It is safe")).toMatchObject({ verdict: "upheld" });
  expect((await world.ok("providers claude")).providers).toMatchObject([{ name: "mock" }]);
  expect((await world.ok("status --check")).providers).toEqual({ mock: true });
  await world.ok("agent adopt -a claude --session abc --name adopted");
  const { error } = await world.fails("agent_failed", "agent resume adopted", "Plan it");
  expect(error.message).toBe(`No entry of the mock script ${world.cwd}/script.json matches the prompt "Plan it".`);
  await world.fails("invalid_input", "agent ask -a cladue Review");
  expect(world.exists("spent")).toBe(false);
});

test("a script holds in another folder for runs, the SDK, descendants that unset it, and later callers", async () => {
  const world = await scripted({
    Lead: "@sh cd /usr; env -u ORCR_MOCK_SCRIPT -u ORCR_ALLOW_MOCK_PROVIDER orcr agent ask -a claude --permissions read_only Help | jq -r .result.text",
    Help: "Helped.",
  });
  world.mkdir("sub");
  const ask = "orcr agent ask -a claude --permissions bypass --path /lead Lead | jq -r .result.text";
  expect(await world.ok("workflow run flow --cwd sub -- sh -c", ask)).toMatchObject({ stdout: "Helped.\n" });
  expect(await world.ok("agent resume lead --fallback claude:opus Help", UNSCRIPTED)).toMatchObject({
    text: "Helped.",
  });
  const contents = `import { orcr } from "orcr"; process.chdir("sub");
    console.log((await orcr.agent.ask({ agent: "claude", prompt: "Help" })).text);`;
  const program = compile(world, { stdin: { contents, resolveDir: "." } });
  expect(await world.run(["node", program]).done).toMatchObject({ stdout: "Helped.\n", stderr: "" });
  expect(world.exists("spent")).toBe(false);
});

test("a key or a step is never replayed across a script's edge", async () => {
  const world = await scripted({ Hello: "Scripted." });
  const ask = (key: string, options = {}) => world.ok("agent ask -a mock Hello --key", key, options);
  expect(await ask("k")).toMatchObject({ text: "Scripted.", replayed: false });
  expect(await ask("k", UNSCRIPTED)).toMatchObject({ text: "Hello", replayed: false });
  expect(await ask("k")).toMatchObject({ text: "Scripted.", replayed: true });
  await world.fails("key_conflict", "agent ask -a mock Hello --key", "k (mock)", UNSCRIPTED);
  await world.ok("workflow run flow -- sh -c", "orcr agent ask -a mock Hello | jq -r .result.text");
  expect(await world.ok("workflow resume flow", UNSCRIPTED)).toMatchObject({ stdout: "Hello\n" });
  await world.fails("not_permitted", "workflow resume flow");
});

test("a scripted caller directs nothing that was started without the script, and changes none of it", async () => {
  const world = await scripted({ "": "Scripted." }, { max_live: 1 });
  const gate = world.gate();
  await world.ok("agent run -a mock --name first", gate.prompt, UNSCRIPTED);
  await world.ok("agent run -a mock --name real Hello", UNSCRIPTED);
  await world.ok("loop create nightly", "0 3 1 1 *", "--", "true", UNSCRIPTED);
  world.onCleanUp(() => world.ok("loop rm nightly"));
  await gate.reached();
  // This caller's kill is what starts the queued turn.
  await world.ok("agent kill first");
  expect((await world.ok("agent wait real")).turns).toMatchObject([{ text: "Hello" }]);
  for (const verb of ["resume", "fork", "send", "answer"]) await world.fails("not_permitted", `agent ${verb} real Hi`);
  await world.fails("not_permitted", "loop run start nightly");
});

test("nothing starts on a script that is broken or not allowed", async () => {
  const world = await scripted({ "a(": "" });
  const { error } = await world.fails("invalid_input", "agent ask -a claude Hi");
  expect(error.details).toEqual({ mock_script: `${world.cwd}/script.json`, entry: 1 });
  await world.fails("invalid_input", "workflow run flow -- touch spent");
  const denied = await world.fails("invalid_input", "agent ask -a claude Hi", {
    env: { ORCR_ALLOW_MOCK_PROVIDER: "" },
  });
  expect(denied.error.message).toContain("the mock is not allowed");
  await world.fails("invalid_input", "agent ask -a claude --env ORCR_MOCK_SCRIPT=script.json Hi", UNSCRIPTED);
  await world.fails("not_permitted", "agent ask -a claude Hi", { env: { ORCR_CHANNEL: world.cwd } });
  expect((await world.ok("agent ls --all")).agents).toEqual([]);
  expect(world.exists("spent")).toBe(false);
});
