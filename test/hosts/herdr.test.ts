import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { findDrift } from "../../src/hosts/herdr/drift.js";
import { DRIVER_CONTRACT } from "../../src/hosts/herdr/operations.js";
import { readProcessTable } from "../../src/os/process-table.js";
import { apiSchema } from "../support/herdr/api.js";
import { sessionAt, setSwitches } from "../support/herdr/places.js";
import { publishedSchemas, trafficChecker } from "../support/herdr/schemas.js";
import { ask, traffic } from "../support/herdr/wire.js";
import { eventually, failsWith, places, readIfThere, STAND_IN, setUp } from "./setup.js";

const schemas = publishedSchemas();
const NO_SCHEMAS =
  "herdr's own schemas are not here: install herdr, or set ORCR_TEST_HERDR_SCHEMAS to a folder of them";

async function setUpHerdr() {
  const base = await setUp(STAND_IN);
  const session = sessionAt(base.env, "orcr");
  const labelsOf = async (what: "tab" | "workspace") =>
    (await ask(session.socket, `${what}.list`)).result[`${what}s`].map(({ label }) => label);
  const starts = () => readIfThere(join(session.records, "starts")).trim().split("\n");
  return { ...base, session, labelsOf, starts };
}

describe("the owned session", () => {
  test("is started once and has one workspace of a name, however many race", async () => {
    const { open, start, starts, labelsOf } = await setUpHerdr();
    await Promise.all(["a", "b", "c", "d"].map(async (label) => start(label, { on: await open() })));
    expect(starts()).toHaveLength(1);
    expect(await labelsOf("workspace")).toEqual(["w"]);
    expect((await labelsOf("tab")).sort()).toEqual(["a", "b", "c", "d"]);
  });

  test("is found where it was started by a process with another environment", async () => {
    const { home, env, driver, open, start } = await setUpHerdr();
    const moved = { XDG_CONFIG_HOME: join(home, "xdg") };
    const pane = await start("a", { on: await open({ env: { ...env, ...moved } }) });
    expect(await driver.list()).toEqual([pane]);
    expect((await driver.attachCommand(pane, { takeover: false })).env).toMatchObject(moved);
  });

  test("starts again over the socket of a server that was killed, with shells under the old labels", async () => {
    const { driver, start, starts } = await setUpHerdr();
    const old = await start("a");
    process.kill(Number(starts()[0]), "SIGKILL");
    await eventually(() => driver.list()).toEqual([]);
    await start("b");
    const [shell] = await driver.list();
    expect(shell).toEqual({ ...old, terminal: expect.not.stringMatching(old.terminal) });
  });

  test.each(["default", "..", "a/b", ""])("can't be named %j", async (session) => {
    const { open } = await setUpHerdr();
    await expect(open({ session })).rejects.toMatchObject(failsWith("config_invalid"));
  });
});

describe("panes", () => {
  test("a move changes the id and keeps the tab's label, and a zoomed pane stays", async () => {
    const { driver, session, start, labelsOf } = await setUpHerdr();
    const [a, b] = [await start("a"), await start("b")];
    const moved = await driver.move(a, "idle");
    await driver.move(b, "idle");
    expect(moved.id).not.toBe(a.id);
    expect([await labelsOf("workspace"), await labelsOf("tab")]).toEqual([["idle"], ["a", "b"]]);
    await ask(session.socket, "pane.zoom", { pane_id: moved.id });
    expect(await driver.move(a, "w")).toEqual(moved);
  });

  test("a launch that fails leaves no shell to pin its workspace", async () => {
    const { env, driver, start } = await setUpHerdr();
    setSwitches(env, { refuse: { "layout.apply": "layout_apply_failed" } });
    await expect(start("a")).rejects.toMatchObject({ failure: { details: { reason: "layout_apply_failed" } } });
    expect(await driver.list()).toEqual([]);
  });

  test("a paste over the line limit is refused before any of it is sent", async () => {
    const { driver, session, recorder } = await setUpHerdr();
    const { pane, received } = await recorder("a");
    await expect(driver.type(pane, { text: "\n".repeat(2 ** 19), keys: ["enter"] })).rejects.toMatchObject(
      failsWith("unsupported"),
    );
    await driver.type(pane, { keys: ["y"] });
    await eventually(received).toBe("y");
    const socket = connect(session.socket).on("error", () => {});
    socket.write(`${JSON.stringify({ id: "x".repeat(2 ** 20), method: "ping", params: {} })}\n`);
    expect(await text(socket).catch(() => "")).toBe("");
  });
});

describe("a herdr that lets orcr down", () => {
  test("below protocol 19 is refused and not left running; a newer one is taken", async () => {
    const { env, driver, start } = await setUpHerdr();
    setSwitches(env, { protocol: 18 });
    await expect(start("a")).rejects.toMatchObject(failsWith("protocol_mismatch"));
    expect((await driver.describe()).running).toBe(false);
    setSwitches(env, { protocol: 19 });
    await start("a");
    setSwitches(env, { protocol: 99 });
    expect(await driver.contractDrift()).toEqual([]);
  });

  test("by hanging or refusing is an error, never an empty list", async () => {
    const { env, open, start } = await setUpHerdr();
    await start("a");
    const list = async (deadlineMs?: number) => (await open({ deadlineMs })).list();
    for (const method of ["ping", "session.snapshot"]) {
      setSwitches(env, { hang: [method] });
      await expect(list(200)).rejects.toMatchObject(failsWith("host_unavailable"));
    }
    setSwitches(env, { refuse: { "session.snapshot": "unknown_method" } });
    await expect(list()).rejects.toMatchObject(failsWith("protocol_mismatch"));
  });

  test("by not starting is host_unavailable, and leaves no process", async () => {
    const { home, env, open, start } = await setUpHerdr();
    setSwitches(env, { failToStart: true });
    await expect(start("a")).rejects.toThrow("exited as it started");
    setSwitches(env, { hang: ["server"] });
    const on = await open({ deadlineMs: 500 });
    await expect(start("a", { on })).rejects.toThrow("didn't come up");
    await eventually(() => readProcessTable().filter((one) => one.environment.includes(`HOME=${home}`))).toEqual([]);
  });
});

test("the user's sessions are only looked at, also from inside one", async () => {
  const { home, env, open, start, view } = await setUpHerdr();
  const [users, user] = [sessionAt(env, "mine"), await open({ session: "mine" })];
  const claude = join(home, "claude");
  writeFileSync(claude, "#!/bin/sh\necho thinking; read line", { mode: 0o755 });
  const [theirs, shell] = [await start("theirs", { on: user, argv: [claude] }), await start("shell", { on: user })];
  const report = { pane_id: theirs.id, source: "herdr:claude", agent: "claude", agent_session_id: "s-1" };
  await ask(users.socket, "pane.report_agent_session", report);
  const before = traffic(users).length;

  const inside = { HERDR_ENV: "1", HERDR_SOCKET_PATH: users.socket, HERDR_SESSION: "mine" };
  const driver = await open({ env: { ...env, ...inside } });
  await start("ours", { on: driver, argv: [claude] });
  await driver.close(theirs);
  const found = {
    pane: theirs,
    provider: "claude",
    status: "idle",
    cwd: home,
    nativeSessionId: "s-1",
  };
  const [other, ...more] = await driver.otherSessions();
  expect([other.name, more]).toEqual(["mine", []]);
  await eventually(other.agents).toMatchObject([found]);
  const [agent] = await other.agents();
  await eventually(agent.read).toContain("thinking");
  await eventually((await view(await agent.attachCommand({ takeover: false }))).screen).toContain("thinking");
  const methods = traffic(users).map(({ request }) => request.method);
  expect(new Set(methods.slice(before))).toEqual(new Set(["ping", "session.snapshot", "pane.read"]));
  expect(await places(driver)).toEqual(["w ours"]);

  await ask(users.socket, "pane.report_agent", { pane_id: shell.id, source: "x", agent: "pi", state: "idle" });
  expect(await other.agents()).toMatchObject([found, { provider: "pi", status: "idle", nativeSessionId: null }]);
  setSwitches(env, { refuse: { "session.snapshot": "server_unavailable" } });
  await expect(other.agents()).rejects.toMatchObject(failsWith("host_unavailable"));
});

test("an integration's state comes with its fix, from the caller's own provider directory", async () => {
  const { home, env, open, run } = await setUpHerdr();
  const elsewhere = { CLAUDE_CONFIG_DIR: join(home, "elsewhere") };
  const driver = await open({ env: { ...env, ...elsewhere } });
  const fix = "herdr integration install claude";
  expect((await driver.integrations()).claude).toEqual({ state: "missing", fix });
  mkdirSync(elsewhere.CLAUDE_CONFIG_DIR);
  run(fix.split(" ").slice(1), elsewhere);
  expect(await driver.integrations()).toMatchObject({
    claude: { state: "current", fix: null },
    codex: { state: "missing" },
  });
  for (const [content, state] of Object.entries({ "# version 7": "outdated", "": "broken" })) {
    writeFileSync(join(elsewhere.CLAUDE_CONFIG_DIR, "hooks", "herdr-agent-state.sh"), content);
    expect((await driver.integrations()).claude).toEqual({ state, fix });
  }
  expect(existsSync(sessionAt(env, "orcr").socket)).toBe(false);
});

describe("the contract", () => {
  test("is held against the installed program", async () => {
    const { env, driver } = await setUpHerdr();
    setSwitches(env, { protocol: 17, dropFromSchema: ["layout.apply"] });
    expect(await driver.contractDrift()).toEqual(["Protocol 17 is older than 19.", "layout.apply is gone."]);
  });

  test.each([
    ["pane.close params.pane_id is gone.", ({ params }) => delete params("pane.close").properties.pane_id],
    ["pane.send_input params.text is now required.", ({ params }) => params("pane.send_input").required.push("text")],
    [
      "pane.read params.source no longer takes visible.",
      ({ params }) => params("pane.read").properties.source.enum.shift(),
    ],
    [
      "pane.move params.destination no longer takes new_tab.",
      ({ params }) => params("pane.move").properties.destination.anyOf.shift(),
    ],
    [
      "pong.protocol may now be string.",
      ({ result }) => Object.assign(result("pong").properties.protocol, { type: "string" }),
    ],
    ["pong.protocol is now optional.", ({ result }) => result("pong").required.pop()],
    ["The result pong is gone.", ({ result }) => Object.assign(result("pong").properties.type, { const: "pang" })],
  ])("finds that %s", (drift, change) => {
    const document = JSON.parse(JSON.stringify(apiSchema({})));
    const { request, success_response } = document.schemas;
    change({
      params: (method) => request.oneOf.find(({ properties }) => properties.method.const === method).properties.params,
      result: (type) =>
        success_response.properties.result.oneOf.find(({ properties }) => properties.type.const === type),
    });
    expect(findDrift(document)).toEqual([drift]);
  });

  test("holds against herdr's own schemas, and not once a field is renamed in them", ({ skip }) => {
    skip(schemas.length === 0, NO_SCHEMAS);
    for (const { document } of schemas) {
      expect(findDrift(document)).toEqual([]);
      const renamed = JSON.parse(JSON.stringify(document).replaceAll('"terminal_id"', '"terminal"'));
      expect(findDrift(renamed)).toContain("session_snapshot.snapshot.panes[].terminal_id is gone.");
    }
  });

  test("lists exactly the methods that the driver calls", async () => {
    const { driver, session, start } = await setUpHerdr();
    const [a, b] = [await start("a"), await start("b")];
    await driver.type(await driver.move(a, "idle"), { text: "text", keys: ["enter"] });
    await driver.read(await driver.move(b, "idle"));
    await driver.notify("a is blocked", "May I?");
    await driver.close(a);
    await driver.stop();
    const called = traffic(session).map(({ request, reply }) => `${request.method} ${reply.result?.type}`);
    const listed = DRIVER_CONTRACT.operations.map(({ method, result_type }) => `${method} ${result_type}`);
    expect(new Set(called)).toEqual(new Set(listed));
  });

  test("the check of every test's traffic can fail", ({ skip }) => {
    skip(schemas.length === 0, NO_SCHEMAS);
    const exchange = {
      request: { id: "1", method: "pane.get", params: {} },
      reply: { id: "1", result: { type: "?" } },
    };
    expect(trafficChecker(schemas)([exchange])).toHaveLength(2 * schemas.length);
  });
});
