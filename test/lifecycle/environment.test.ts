import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { createWorld } from "../support/world.js";

const ENV = "@sh env";
const modeOf = (path: string) => statSync(path).mode & 0o777;
const variables = (text: string) => Object.fromEntries(text.split("\n").map((line) => line.split(/=(.*)/s, 2)));

test("an agent is told who it is, and what doesn't apply is removed", async () => {
  const world = await createWorld({ newHome: true });
  const stale = { ORCR_ID: "unknown", ORCR_PARENT_ID: "x", ORCR_PARENT_PATH: "x", ORCR_LOOP_DATA_DIR: "x" };
  const { result, warnings } = await world.orcr("agent ask --path g/a", ENV, { env: stale });
  const { ORCR_LAUNCH, ORCR_ALLOW_MOCK_PROVIDER, ...env } = variables(result.text);
  expect(Object.fromEntries(Object.entries(env).filter(([name]) => name.startsWith("ORCR_")))).toEqual({
    ORCR_HOME: world.orcrHome,
    ORCR_ID: result.agent.id,
    ORCR_PATH: "g/a",
    ORCR_AGENT_DATA_DIR: `${world.orcrHome}/data/g/a/${result.agent.id}`,
  });
  expect([world.orcrHome, env.ORCR_AGENT_DATA_DIR].map(modeOf)).toEqual([0o700, 0o700]);
  expect(warnings).toEqual([expect.stringContaining("ORCR_ID")]);
});

test("an agent's shell has orcr, and what it starts lands in its scope, as its child", async () => {
  const world = await createWorld();
  const script = ["--name sibling", '--path "$ORCR_PATH/below"', "--path sub/deep", "--path /top"].map(
    (where) =>
      `@sh "$ORCR_HOME/bin/orcr" agent ask ${where} '@sh echo $ORCR_PATH $ORCR_PARENT_PATH' | jq -r .result.text`,
  );
  const { text } = await world.ok("agent ask --path g/lead", [...script, "@sh command -v orcr"].join("\n"));
  expect(text.split("\n")).toEqual([
    "g/sibling g/lead",
    "g/lead/below g/lead",
    "g/sub/deep g/lead",
    "top g/lead",
    `${world.orcrHome}/bin/orcr`,
  ]);
});

test("the calling agent's markers don't reach the child, and the user's settings do", async () => {
  const world = await createWorld();
  const markers = {
    CLAUDECODE: "1",
    CLAUDE_CODE_CHILD_SESSION: "1",
    CLAUDE_CODE_ENTRYPOINT: "cli",
    CODEX_THREAD_ID: "t",
  };
  const settings = { CLAUDE_CONFIG_DIR: "/c", CODEX_HOME: "/d", ANTHROPIC_API_KEY: "k", CLAUDE_CODE_USE_BEDROCK: "1" };
  const env = variables((await world.ok("agent ask", ENV, { env: { ...markers, ...settings } })).text);
  expect(env).toMatchObject(settings);
  expect(Object.keys(markers).filter((name) => name in env)).toEqual([]);
});

test("a queued turn gets its own caller's environment, from a private file that goes with the agent", async () => {
  const world = await createWorld({ config: { max_live: 1 } });
  await world.ok("agent run --name first", world.gate().prompt, { env: { WHO: "first", ONLY_FIRST: "1" } });
  const { agent } = await world.ok("agent run --gc immediate", "@sh echo $WHO $ONLY_FIRST", { env: { WHO: "second" } });
  const file = `${world.orcrHome}/env/${agent.id}`;
  expect([`${world.orcrHome}/orcr.db`, file].map(modeOf)).toEqual([0o600, 0o600]);
  await world.ok("agent kill first", { env: { WHO: "the admitter" } });
  expect((await world.ok("agent wait", agent.id)).turns[0].text).toBe("second");
  expect(world.exists(file)).toBe(false);
});
