import { describe, expect, test } from "vitest";
import { idle, lastTurn, working } from "../delegation/family.js";
import { SITES, script, sentToModel, setUp } from "./site.js";

const outcomeOf = (command: string, fields = ".error.code") => `${command} 2>/dev/null | jq -c '[${fields}]'`;
const linesOf = (text: string) => text.split("\n").map((line) => JSON.parse(line));

describe.each(SITES)("$provider on $host", (site) => {
  test("a lead starts a child from its shell and reads the answer, and has no MCP tools for that", async () => {
    const world = await setUp(site);
    world.write(
      "task.txt",
      '@sh echo child of $ORCR_PARENT_PATH, $(test -n "$NPM_TOKEN" && echo named) > from-child && cat from-child',
    );
    const ask = "orcr agent ask --name child --prompt-file task.txt | jq -r .result.text";
    const { text } = await world.ok("agent ask --name lead --env NPM_TOKEN=named-7c1e5b9a", `@sh ${ask}`);
    expect(text).toBe("child of lead, named");
    expect(await world.agent("child")).toMatchObject({ provider: site.provider, permissions: "workspace" });
    expect(sentToModel(world)).not.toContain("mcp__orcr");
    // It has read the answer, so no notice wakes it.
    expect(await lastTurn(world, "lead")).toMatchObject({ turn_number: 1 });
  });

  test("stdin, streams, exit codes, signals and the SDK work as they do outside", async () => {
    const world = await setUp(site);
    const ask = "orcr agent ask -a mock --host headless";
    const started = (name: string) => `until [ -e ${name}.started ]; do sleep 0.05; done`;
    const sleeping = (name: string) =>
      `${ask} --name ${name} $'@sh touch ${name}.started\\n@sleep 1h' >${name}.json 2>&1 &`;
    const sdk = `const { createOrcr } = require("${world.stage}/dist/sdk.cjs"), orcr = createOrcr();
      orcr.scope("team", () => orcr.agent.ask({ name: "a", agent: "mock", host: "headless", prompt: "hi" }))
        .then(({ agent }) => console.log(JSON.stringify([agent.path, agent.parent_path])));`;
    const prompt = script(
      world,
      outcomeOf(`printf 'piped \\xc3\\xa9' | ${ask} -p -`, ".result.text"),
      `${ask} --stream --deltas hi | jq -sc '[.[0].kind, .[1].kind, .[].text // empty, .[-1].kind]'`,
      `orcr agent inspect nobody >/dev/null 2>&1; echo "[$?]"`,
      ...[sleeping("termed"), started("termed"), 'kill $!; wait $!; echo "[$?]"'],
      ...[sleeping("killed"), started("killed"), "{ kill -9 $!; wait $!; } 2>/dev/null"],
      ...["termed", "killed"].map((name) => outcomeOf(`orcr agent inspect ${name}`, ".result.turn.status")),
      "orcr agent kill termed killed >/dev/null",
      `node ${world.write("../sdk.cjs", sdk)}`,
    );
    const { text } = await world.ok("agent ask --name lead", prompt);
    const exit = (await world.orcr("agent inspect nobody")).code;
    expect(linesOf(text)).toEqual([
      ["piped é"],
      ["handle", "event", "hi", "turn"],
      [exit],
      [143],
      ["interrupted"],
      ["running"],
      ["team/a", "lead"],
    ]);
  });

  test("the shell gains nothing by another identity, a hidden file, its variables or another's channel", async () => {
    const world = await setUp(site);
    world.write("../.ssh/id", "credential-text");
    const [boss, other] = await Promise.all([
      idle(world, "boss", "-a mock --host headless --permissions bypass"),
      working(world, "other", "--host headless --network"),
    ]);
    const ask = "orcr agent ask -a mock --host headless";
    const prompt = script(
      world,
      outcomeOf(`env -u ORCR_ID ${ask} --permissions bypass hi`),
      outcomeOf(`ORCR_ID=${boss.id} ${ask} hi`, ".result.agent.parent_path"),
      ...["--network", "--add-dir ..", "--trust-project", "--check true"].map((flag) => outcomeOf(`${ask} ${flag} hi`)),
      outcomeOf("orcr agent kill other"),
      outcomeOf("orcr config set permissions bypass"),
      outcomeOf(`${ask} --prompt-file ~/.ssh/id`),
      outcomeOf(`ADDED=yes ${ask} '@sh echo "[$ADDED]"'`, ".result.text"),
      outcomeOf(`env -i HOME="$HOME" PATH="$PATH" ORCR_ALLOW_MOCK_PROVIDER=1 ${ask} --permissions bypass hi`, ".ok"),
      outcomeOf(`ORCR_CHANNEL=$ORCR_HOME/channels/${other.id} ${ask} --network hi`),
      `echo "[$(ls $ORCR_HOME/deltas 2>/dev/null | wc -l)]"`,
    );
    const { text } = await world.ok("agent ask --name lead --stream --deltas", prompt);
    const refused = ["not_permitted"];
    expect(linesOf(text)).toEqual([
      refused,
      ["lead"],
      ...Array(6).fill(refused),
      ["invalid_input"],
      ["[]"],
      [false],
      ["invalid_state"],
      [0],
    ]);
    expect((await world.ok("agent ls --all")).agents).toHaveLength(5);
  });

  test.runIf(site === SITES[2])("a command line that makes no call leaves no process outside", async () => {
    const world = await setUp(site);
    const prompt = script(world, "orcr --version", "orcr agent ls --nonsense", "orcr completion bash", "touch done");
    await world.ok("agent run --name lead", `${prompt}\n@sleep 1h`);
    await expect.poll(() => world.exists("done")).toBe(true);
    // One that is not dismissed gives up only after 10 s.
    const waiting = () => world.processes().filter(({ command }) => command.includes("channel.cjs"));
    await expect.poll(waiting, { timeout: 5000 }).toEqual([]);
    await world.ok("agent kill lead");
  });

  test("interrupting a lead interrupts the turn that its shell was waiting for", async () => {
    const world = await setUp(site);
    const gate = world.gate();
    const task = world.write("task.txt", gate.prompt);
    await world.ok(
      "agent run --name lead",
      `@sh orcr agent ask -a mock --host headless --name child --prompt-file ${task}`,
    );
    await gate.reached();
    await world.ok("agent interrupt lead");
    await expect.poll(async () => (await world.ok("agent inspect child")).turn.status).toBe("interrupted");
  });
});
