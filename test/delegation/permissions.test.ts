import { rmdirSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { connectMcp } from "../support/mcp-client.js";
import { createWorld } from "../support/world.js";
import { idle, statuses, working } from "./family.js";

test("a child never gets more than its parent, from a flag or a profile", async () => {
  const world = await createWorld({ config: { max_live: 1 } });
  const { as } = await working(world, "parent", "--permissions read_only");
  await world.fails("not_permitted", "agent run --permissions edit hi", as);
  expect((await world.ok("agent run hi", as)).agent.permissions).toBe("read_only");
  expect((await world.ok("agent run --permissions plan hi", as)).agent.permissions).toBe("plan");
  expect(await world.orcr("agent run --profile edit hi", as)).toMatchObject({
    result: { agent: { permissions: "read_only" } },
    warnings: [expect.stringContaining("no more than read_only")],
  });
});

test("plan changes nothing and starts no agents", async () => {
  const world = await createWorld();
  const { agent, denied } = await world.ok("agent ask --name planner --permissions plan --gc never", "@write a.txt x");
  expect([denied.length, world.exists("a.txt")]).toEqual([1, false]);
  const as = { env: { ORCR_ID: agent.id } };
  await world.fails("not_permitted", "agent run hi", as);
  await world.fails("not_permitted", "agent fork planner", as);
});

test("a request for approval names the agent that asks, and only a caller with all rights grants it", async () => {
  const world = await createWorld();
  const { as } = await working(world, "parent", "--permissions edit");
  const { error } = await world.fails(
    "blocked",
    "agent ask --name child --fail-blocked",
    "@write ../a x\n@write ../b x",
    as,
  );
  expect(error.message).toMatch(/^child stopped for input/);
  await world.fails("not_permitted", "agent answer child --allow", as);
  await world.ok("agent answer child --deny", as);
  await world.ok("agent answer child --allow");
  expect([world.exists("../a"), world.exists("../b")]).toEqual([false, true]);
});

describe("an agent below bypass", () => {
  test("can't have orcr run a command, set a variable, approve a tool or leave its cwd", async () => {
    const world = await createWorld({ config: { max_live: 1 } });
    symlinkSync(world.home, `${world.cwd}/link`);
    world.write(".orcr/config.json", JSON.stringify({ profiles: { own: { allowed_tools: ["mcp__db"] } } }));
    const { as, id } = await working(world, "parent", "--permissions edit --allowed-tools shell,mcp__docs");
    const { call } = await connectMcp(world, as);
    const start = (input: object) => call("agent_run", { prompt: "hi", ...input });
    for (const input of [
      { check: "true" },
      { raw: true },
      { env: ["A=b"] },
      { mcpConfig: { mcpServers: { mine: { command: "true" } } } },
      { allowedTools: ["web"] },
      { allowedTools: ["mcp__db__drop"] },
      { allowedTools: ["mcp__docs2"] },
      { cwd: ".." },
      { cwd: "link" },
      { path: `parent/${id}/tmp` },
      { cwd: world.mkdir("../work2") },
    ])
      expect([input, (await start(input)).error?.code]).toEqual([input, "not_permitted"]);
    expect(await statuses(world)).toEqual({ parent: "working" });

    const within = { cwd: world.mkdir("sub"), allowedTools: ["read", "mcp__docs__search", "mcp__orcr"] };
    expect((await start(within)).error).toBeNull();
    expect((await start({ profile: "own" })).warnings).toEqual([expect.stringContaining("can't grant mcp__db")]);
  });

  test("can't do so through a team, a run, config or the system either", async () => {
    const world = await createWorld({ config: { max_live: 1 } });
    const { as } = await working(world, "parent", "--permissions edit");
    await world.ok("loop create nightly @yearly -- true");
    world.onCleanUp(() => world.ok("loop rm nightly"));
    const { call } = await connectMcp(world, as);
    const beyond = [{ env: ["A=b"] }, { cwd: ".." }, { allowedTools: ["web"] }, { mcpConfig: { mcpServers: {} } }];
    const tries: (readonly [string, Record<string, unknown>])[] = [
      ...[...beyond, { check: "true" }, { raw: true }, { permissions: "bypass" }].map(
        (input) => ["fanout", { items: ["a"], prompt: "{item}", ...input }] as const,
      ),
      ...beyond.map((input) => ["verify", { prompt: "hi", ...input }] as const),
      ["workflow_run", { name: "mine", command: ["true"] }],
      ["loop_create", { name: "mine", cron: "@yearly", command: ["true"] }],
      ...["loop_run_start", "loop_pause", "loop_resume", "loop_rm"].map((tool) => [tool, { name: "nightly" }] as const),
      ["config_set", { key: "max_live", value: 9 }],
      ["config_set", { key: "profiles.mine.model", value: "m", project: true }],
      ["config_unset", { key: "max_live" }],
      ["prune", { olderThan: "1d" }],
      ["skill_install", { project: true }],
      ["tick", { print: true }],
    ];
    for (const [tool, input] of tries)
      expect([tool, input, (await call(tool, input)).error?.code]).toEqual([tool, input, "not_permitted"]);
    expect(await statuses(world)).toEqual({ parent: "working" });
  });

  test("can't direct an agent with more rights, other than by mail to an ancestor", async () => {
    const world = await createWorld();
    const boss = await idle(world, "boss", "--permissions bypass");
    const [{ as }] = await Promise.all([
      working(world, "weak", "--permissions edit", boss.as),
      idle(world, "strong", "--permissions bypass"),
      idle(world, "peer", "--permissions edit"),
      idle(world, "elsewhere", `--permissions edit --cwd ${world.mkdir("../other")}`),
      idle(world, "online", "--permissions edit --allowed-tools web"),
    ]);
    const { call } = await connectMcp(world, as);
    for (const target of ["strong", "elsewhere", "online"]) {
      const tries = [
        ...["agent_send", "agent_resume", "agent_answer", "agent_fork"].map((tool) =>
          call(tool, { target, prompt: "hi" }),
        ),
        call("agent_interrupt", { target }),
        call("agent_kill", { target: [target] }),
        call("agent_mode", { pattern: target, mode: "plan" }),
      ];
      expect((await Promise.all(tries)).map(({ error }) => error?.code)).toEqual(tries.map(() => "not_permitted"));
    }
    expect((await call("agent_mode", { pattern: "weak", mode: "bypass" })).error.code).toBe("not_permitted");
    expect((await call("agent_resume", { target: "boss", prompt: "hi" })).error.code).toBe("not_permitted");
    expect((await call("agent_send", { target: "boss", prompt: "/x", raw: true })).error.code).toBe("not_permitted");
    expect((await call("agent_resume", { target: "peer", prompt: "hi" })).result.text).toBe("hi");
    await call("agent_send", { target: "boss", prompt: "please" });
    expect((await world.ok("agent wait boss")).turns[0].text).toBe("[message from /weak]\nplease");
  });

  test("hands on the environment that it was given, not that of its shell", async () => {
    const world = await createWorld();
    const { id } = await idle(world, "parent", "--permissions edit --env GIVEN=yes");
    const { text } = await world.ok("agent ask", '@sh echo "$GIVEN,$ADDED"', { env: { ORCR_ID: id, ADDED: "yes" } });
    expect(text).toBe("yes,");
  });

  test("can't move a queued child by putting a link in place of its cwd", async () => {
    const world = await createWorld({ config: { max_live: 1 } });
    const parent = await working(world, "parent", "--permissions edit");
    const sub = world.mkdir("sub");
    await world.ok("agent run --name child --cwd sub", "@write planted x", parent.as);
    rmdirSync(sub);
    symlinkSync(world.home, sub);
    await world.fails("not_permitted", "agent wait child", parent.as);
    expect(world.exists("../planted")).toBe(false);
  });

  test("can't direct a child whose cwd has become a link to a folder outside its own", async () => {
    const world = await createWorld();
    const { as } = await working(world, "parent", "--permissions edit");
    const sub = world.mkdir("sub");
    await world.ok("agent ask --name child --cwd sub --permissions read_only --gc never hi", as);
    rmdirSync(sub);
    symlinkSync(world.home, sub);
    for (const verb of ["mode child edit", "resume child hi", "send child hi"])
      await world.fails("not_permitted", `agent ${verb}`, as);
  });

  test("still gets a key's result from an agent that has since been given more rights", async () => {
    const world = await createWorld();
    const { as } = await working(world, "parent", "--permissions edit");
    await idle(world, "peer", "--permissions edit");
    await world.ok("agent resume /peer --key k hi", as);
    await world.ok("agent mode peer bypass");
    expect((await world.ok("agent resume /peer --key k hi", as)).replayed).toBe(true);
    await world.fails("not_permitted", "agent resume /peer --key other hi", as);
  });

  test("can't keep more rights for a child by starting it while its own mode is lowered", async () => {
    const world = await createWorld({ config: { max_live: 1 } });
    const parent = await working(world, "parent", "--permissions edit");
    const { call } = await connectMcp(world, parent.as);
    const startUntilRefused = async () => {
      while ((await call("agent_run", { prompt: "hi", permissions: "edit" })).ok);
    };
    await Promise.all([startUntilRefused(), world.ok("agent mode parent read_only")]);
    const { agents } = await world.ok("agent ls");
    expect(new Set(agents.map(({ permissions }: { permissions: string }) => permissions))).toEqual(
      new Set(["read_only"]),
    );
  });
});
