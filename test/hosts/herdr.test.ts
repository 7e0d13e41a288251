import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { request } from "../../src/hosts/herdr/client.js";
import { findDrift } from "../../src/hosts/herdr/drift.js";
import { DRIVER_CONTRACT } from "../../src/hosts/herdr/operations.js";
import { KEEPER_LABEL } from "../../src/hosts/herdr/session.js";
import { writePrivateFile } from "../../src/os/files.js";
import { readProcessTable } from "../../src/os/processes/table.js";
import { sleepSync } from "../../src/os/time.js";
import { apiSchema } from "../support/herdr/api.js";
import { configDir, sessionAt, setSwitches } from "../support/herdr/places.js";
import { publishedSchemas, trafficChecker } from "../support/herdr/schemas.js";
import { ask, isRunning, traffic } from "../support/herdr/wire.js";
import { eventually, failsWith, places, readIfThere, STAND_IN, setUp } from "./setup.js";

const schemas = publishedSchemas();
const NO_SCHEMAS =
  "herdr's own schemas are not here: install herdr, or set ORCR_TEST_HERDR_SCHEMAS to a folder of them";

async function setUpHerdr() {
  const base = await setUp(STAND_IN);
  const session = sessionAt(base.env, "orcr");
  const labelsOf = async (what: "tab" | "workspace") =>
    (await ask(session.socket, `${what}.list`)).result[`${what}s`].flatMap(({ label }) =>
      label === KEEPER_LABEL ? [] : label,
    );
  const starts = () => readIfThere(join(session.records, "starts")).trim().split("\n");
  const configure = (text: string, file = join(configDir(base.env), "config.toml")) => writePrivateFile(file, text);
  /** Ends the newest server as a crash or a power cut would. */
  const crash = async () => {
    process.kill(Number(starts().at(-1)), "SIGKILL");
    await eventually(() => isRunning(session.socket)).toBe(false);
  };
  return { ...base, session, labelsOf, starts, configure, crash };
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

  test("has the user's shell, config and state, and no secret or mark of the caller's", async () => {
    const { home, env, open, start, configure } = await setUpHerdr();
    const settings = { SHELL: "/bin/bash", HERDR_CONFIG_PATH: join(home, "own.toml"), XDG_STATE_HOME: join(home, "s") };
    const unwanted = { API_KEY: "k", HERDR_STARTUP_CWD: home, CLAUDE_CONFIG_DIR: home, XDG_CONFIG_HOME: "relative" };
    configure("[server]\nheadless_cols = 200", settings.HERDR_CONFIG_PATH);
    const on = await open({ env: { ...env, ...settings, ...unwanted } });
    const pane = await start("a", { on, argv: ["sh", "-c", "env; stty size; exec sleep 600"] });
    await eventually(() => on.read(pane)).toContain("39 174");
    const lines = (await on.read(pane)).split("\n");
    const variables = Object.fromEntries(lines.map((line) => line.split("=")));
    expect(variables).toMatchObject(settings);
    expect(Object.keys(unwanted).filter((name) => name in variables)).toEqual([]);
    expect((await on.attachCommand(pane, { takeover: false })).env).toMatchObject(settings);
  });

  test("is deleted when it stops, so that the killed panes which 0.9 keeps don't come back", async () => {
    const { env, driver, session, start } = await setUpHerdr();
    setSwitches(env, { protocol: 22 });
    await start("a", { argv: ["sh", "-c", "read line; kill $$"] }).then((pane) =>
      driver.type(pane, { keys: ["enter"] }),
    );
    await eventually(() => driver.list()).toEqual([]);
    await driver.stop();
    expect(existsSync(session.dir)).toBe(false);
    await start("b");
    expect(await places(driver)).toEqual(["w b"]);
  });

  test("starts afresh after its server was killed, and is deleted if that was its end", async () => {
    const { driver, session, start, crash } = await setUpHerdr();
    await start("a");
    await crash();
    await start("b");
    expect(await places(driver)).toEqual(["w b"]);
    await crash();
    await driver.stop();
    expect(existsSync(session.dir)).toBe(false);
  });

  test("is not deleted after a crash if a person has a pane in it", async () => {
    const { driver, session, start, crash } = await setUpHerdr();
    await start("a");
    await ask(session.socket, "workspace.create", { label: "mine" });
    expect(await driver.list()).toHaveLength(2);
    await crash();
    await driver.stop();
    expect(existsSync(session.dir)).toBe(true);
  });

  test("keeps what herdr has saved of it if the user made it, and herdr then resumes a reported agent", async () => {
    const { env, driver, open, session, start, crash } = await setUpHerdr();
    mkdirSync(session.dir, { recursive: true });
    const old = await start("a");
    const report = { pane_id: old.id, source: "herdr:claude", agent: "claude", agent_session_id: "s-1" };
    await ask(session.socket, "pane.report_agent_session", report);
    await crash();
    await driver.stop();
    // The restored shell must not find a real `claude`.
    await start("b", { on: await open({ env: { ...env, SHELL: "/bin/cat" } }) });
    const [shell] = await driver.list();
    expect(shell).toEqual({ ...old, terminal: expect.not.stringMatching(old.terminal) });
    await eventually(() => driver.read(shell)).toContain("claude --resume s-1");
  });

  test("counts as down while its server is stopping, and starts once that has gone", async () => {
    const { env, driver, session, start } = await setUpHerdr();
    await start("a");
    setSwitches(env, { slowToStop: true });
    await ask(session.socket, "server.stop");
    expect([(await driver.describe()).running, await driver.list()]).toEqual([false, []]);
    const pings = () => traffic(session).filter(({ request }) => request.method === "ping").length;
    const [before, starting] = [pings(), start("b")];
    await eventually(pings).toBeGreaterThan(before + 2);
    setSwitches(env, {});
    await starting;
    expect(await places(driver)).toEqual(["w b"]);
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

  test("the screen that is read is the live one, wherever a viewer has scrolled to", async () => {
    const { env, driver, session, start } = await setUpHerdr();
    const pane = await start("a", { argv: ["sh", "-c", "seq 100; exec sleep 600"] });
    await eventually(() => driver.read(pane)).toContain("100");
    const input = `${JSON.stringify({ type: "terminal.scroll", direction: "up", lines: 20 })}\n`;
    execFileSync(STAND_IN.program, ["--session", "orcr", "terminal", "session", "control", pane.id], { env, input });
    const { result } = await ask(session.socket, "pane.read", { pane_id: pane.id, source: "visible" });
    expect(result.read.text).not.toContain("100");
    expect(await driver.read(pane)).toContain("100");
  });

  test.each([
    { when: "by default", size: "39 94" },
    { when: "on 0.8.0", protocol: 19, size: "40 120" },
    { when: "with a narrow headless size", config: "headless_cols = 66", size: "40 120" },
    { when: "with a low one", config: "headless_rows = 12", size: "40 120" },
  ])("a pane has room for a TUI $when", async ({ protocol, config = "", size }) => {
    const { env, driver, start, configure } = await setUpHerdr();
    setSwitches(env, { protocol });
    configure(`[server]\n${config}`);
    const pane = await start("a", { argv: ["sh", "-c", "read line; stty size; exec sleep 600"] });
    await driver.type(pane, { keys: ["enter"] });
    await eventually(() => driver.read(pane)).toContain(size);
  });

  test("keys come in the Kitty protocol to a program that has asked for it", async () => {
    const { home, driver, start } = await setUpHerdr();
    const pane = await start("a", { argv: ["sh", "-c", 'stty raw -echo; printf "\\033[>3uready"; exec cat > keys'] });
    await eventually(() => driver.read(pane)).toContain("ready");
    await eventually(async () => {
      await driver.type(pane, { keys: ["escape", "ctrl+u", "down", "y", "enter"] });
      return readIfThere(join(home, "keys"));
    }).toContain("\x1b[27u\x1b[117;5:1u\x1b[1;1:1By\r");
  });

  test("a request is sent as its connection is made, since herdr sleeps if it finds none", async () => {
    const { session, start } = await setUpHerdr();
    await start("a");
    const before = traffic(session).length;
    const asking = request({ session: "orcr", socketPath: session.socket, deadlineMs: 60_000 }, "handshake", {});
    // The event loop doesn't turn here, so a write that waited for it would never be made.
    for (let tries = 0; tries < 1000 && traffic(session).length === before; tries++) sleepSync(10);
    expect(traffic(session)).toHaveLength(before + 1);
    await asking;
  });

  test("a launch that fails leaves no shell to pin its workspace", async () => {
    const { env, driver, start } = await setUpHerdr();
    await driver.close(await start("first"));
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

  // Each has a new session, so that the short deadline meets only the server, and no command that deletes an old one.
  test.each([
    { problem: "exited as it started", switches: { failToStart: true } },
    { problem: "didn't come up", switches: { hang: ["server"] }, deadlineMs: 500 },
  ])("by not starting says that it $problem, and leaves no process", async ({ problem, switches, deadlineMs }) => {
    const { home, env, open, start } = await setUpHerdr();
    setSwitches(env, switches);
    await expect(start("a", { on: await open({ deadlineMs }) })).rejects.toThrow(problem);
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
      "pane.read params.source no longer takes detection.",
      ({ params }) => params("pane.read").properties.source.enum.pop(),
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
