import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { MOCK } from "../conformance/subjects.js";
import { herdrSession } from "../hosts/sessions.js";
import { configDir, sessionAt, setSwitches } from "../support/herdr/places.js";
import { ask, isRunning } from "../support/herdr/wire.js";
import { editStore } from "../support/store.js";
import { HERDR, HOSTS, TMUX } from "./hosts.js";
import { type Desk, setUp } from "./setup.js";

describe.each(HOSTS)("on $name", (host) => {
  test("racing verbs share one session, with a workspace for each first segment, and closing a never touches a-2", async () => {
    const desk = await setUp(MOCK, host);
    const paths = ["a", "a-2", "review/a", "review/deep/b"];
    await Promise.all(paths.map((path) => desk.ok(`agent ask --gc never --path ${path} hello`)));
    await desk.untilPlaces("default a", "default a-2", "review review/a", "review review/deep/b");
    const { terminal } = await desk.pane("a-2");

    await desk.ok("agent kill a review/**");
    await desk.untilPlaces("default a-2");
    expect((await desk.ok("agent resume a-2 @recall")).text).toBe("hello");
    expect((await desk.pane("a-2")).terminal).toBe(terminal);
  });

  test("a pane has its caller's environment and directory, and nothing of the session that the caller sits in", async () => {
    const desk = await setUp(MOCK, host);
    const own = await openOwnSession(desk, host.name);
    const before = await own.panes();
    await desk.ok("agent ask --name first --gc never hello", { env: { ...own.markers, FIRSTS: "1" } });

    const cwd = desk.mkdir("it's here");
    const env = { ...own.markers, API_KEY: "hunter2-hunter2", ODD: "a 'b'\n$(c)" };
    const { agent } = await desk.ok("agent ask --name a --gc never", "@sh env -0 > env", { env, cwd });
    const variables = desk.read(join(cwd, "env")).split("\0");
    expect(variables).toEqual(
      expect.arrayContaining([`PWD=${cwd}`, `ORCR_ID=${agent.id}`, `API_KEY=${env.API_KEY}`, `ODD=${env.ODD}`]),
    );
    const strays = ["FIRSTS=1", ...Object.entries(own.markers).map(([name, value]) => `${name}=${value}`)];
    expect(
      variables.filter((variable) => strays.includes(variable) || /^(TMUX|HERDR_|ORCR_ROLE)/.test(variable)),
    ).toEqual([]);
    expect(desk.processes().filter(({ command }) => command.includes("hunter2"))).toEqual([]);
    expect(await own.panes()).toEqual(before);
  });

  test("after the host restarts, a turn is lost, an idle agent is revived, and no shell is left in their places", async () => {
    const desk = await setUp(MOCK, host);
    const gate = desk.gate();
    await desk.ok("agent ask --name idle_one --gc never plum");
    await desk.ok("agent run --name busy", gate.prompt);
    await gate.reached();
    await (host.name === "herdr" ? herdrSession(desk, "orcr") : desk.driver).stop();

    const { result } = await desk.fails("agent_lost", "agent wait busy");
    expect(result.turns).toMatchObject([{ status: "lost", agent: { status: "lost" } }]);
    expect(await desk.ok("agent resume idle_one @recall")).toMatchObject({ text: "plum", continuity: "verified" });
    await desk.untilPlaces("default idle_one");
    await expect.poll(() => desk.processes().filter(({ agent }) => agent === "busy")).toEqual([]);
  });

  test("a start that hangs or gives up fails with the last screen, and a dialog that orcr doesn't know gets no key", async () => {
    const desk = await setUp(MOCK, host);
    const runs = (script: string, start_timeout: string) => {
      const command = desk.write("tui.sh", `#!/bin/sh\n${script}\n`, 0o755);
      desk.configure({ host: host.name, start_timeout, providers: { mock: { command } } });
    };
    runs("echo Unable to connect; exit 1", "10m");
    expect((await desk.fails("agent_failed", "agent ask -a mock hello")).stdout).toContain("Unable to connect");

    runs("echo Warming up; exec sleep 600", "3s");
    const { error, result } = await desk.fails("agent_failed", "agent ask -a mock hello");
    expect([error.details.screen, result.delivery]).toEqual(["Warming up", "not_sent"]);
    await desk.untilPlaces();

    runs("printf 'Erase everything?\\n> 1. Yes\\n  2. No\\n'; read answer; touch erased", "10m");
    const turn = await desk.ok("agent ask -a mock --name a hello");
    expect(turn).toMatchObject({
      delivery: "not_sent",
      blocked: {
        kind: "unknown",
        message: expect.stringContaining("Erase everything?"),
        questions: [{ options: [{ label: "Yes" }, { label: "No" }] }],
      },
    });
    expect((await desk.ok("agent answer a maybe")).status).toBe("blocked");
    expect(desk.exists("erased")).toBe(false);
  });

  test("a TUI that a person quits leaves its agent able to go on, and one whose runner dies is stopped", async () => {
    const desk = await setUp(MOCK, host);
    await desk.ok("agent ask --name a --gc never plum");
    await desk.untilUnattended();
    await desk.press("a", "ctrl+d");
    await desk.untilAtRest();
    expect((await desk.ok("agent resume a @recall")).text).toBe("plum");

    const gate = desk.gate();
    await desk.ok("agent send a", gate.prompt);
    await gate.reached();
    for (const { pid } of desk.processes().filter(({ role }) => role?.startsWith("runner")))
      process.kill(pid, "SIGKILL");
    await desk.fails("agent_lost", "agent wait a");
    await desk.untilAtRest();
  });
});

test("a TUI whose runner has died is stopped before the turn's changes are measured", async () => {
  const desk = await setUp(MOCK, TMUX);
  // It writes these itself, so no tool's process shows that it is at work.
  const writes = Array.from({ length: 1000 }, (_, at) => `@write f${at} x\n@sleep 5ms\n`).join("");
  await desk.ok("agent run --name a", `${writes}@sleep 1h`);
  await expect.poll(() => desk.exists("f0")).toBe(true);
  for (const { pid } of desk.processes().filter(({ role }) => role?.startsWith("runner"))) process.kill(pid, "SIGKILL");
  const { result } = await desk.fails("agent_lost", "agent wait a");
  await desk.untilAtRest();
  expect(result.turns[0].files_changed.toSorted()).toEqual(desk.names());
});

test("a pane is matched by its label after herdr renames its terminal, but an orphan with that label never is", async () => {
  const desk = await setUp(MOCK, HERDR);
  const session = herdrSession(desk, "orcr");
  await session.start();
  const orphan = await session.open(["sleep", "600"], "a");
  await desk.ok("agent ask --name a --gc never plum");
  const panes = await desk.driver.list();

  // After a live handoff the TUI runs on, and its terminal has another id.
  editStore(desk, "UPDATE panes SET terminal = 'term_former'");
  expect((await desk.ok("agent resume a @recall")).text).toBe("plum");
  expect(await desk.driver.list()).toEqual(panes);

  await desk.untilUnattended();
  await desk.driver.close(panes.find(({ id }) => id !== orphan));
  await desk.ok("agent kill a");
  expect(await desk.driver.list()).toMatchObject([{ id: orphan }]);
});

test("the shell that herdr restores for an agent that ended meanwhile is closed, unless herdr refuses", async () => {
  const desk = await setUp(MOCK, HERDR);
  // One that the user made is not deleted while it is down.
  const session = herdrSession(desk, "orcr");
  await session.start();
  await desk.ok("agent ask --name a --gc never hello");
  await session.stop();
  await desk.ok("agent kill a");

  setSwitches(desk.env, { refuse: { "pane.close": "confirmation_required" } });
  await desk.ok("agent ask --name a --gc never hello");
  await desk.untilPlaces("default a", "default a");
  expect((await desk.ok("status")).hosts.herdr.orphan_panes).toEqual([]);
  setSwitches(desk.env, {});
  await desk.ok("agent kill a");
  await desk.untilAtRest();
});

test("herdr's session goes with its last agent, though a person is attached and every request is read late", async () => {
  const desk = await setUp(MOCK, HERDR);
  const session = herdrSession(desk, "orcr");
  desk.mkdir(configDir(desk.env));
  setSwitches(desk.env, { lateRequests: true });
  expect((await desk.ok("agent ask --name a --gc never hello")).text).toBe("hello");
  await session.attach();
  await desk.ok("agent kill a");
  await desk.untilAtRest();
  expect(desk.exists(session.dir)).toBe(false);
});

/** A session of the user's own, and the variables of a shell in it. */
async function openOwnSession(desk: Desk, host: string) {
  if (host === "tmux") {
    const socket = join(desk.home, "own.sock");
    const tmux = async (...args: string[]) => (await desk.run(["tmux", "-S", socket, ...args]).done).stdout;
    await tmux("-f", "/dev/null", "new-session", "-d", "cat");
    desk.onCleanUp(() => tmux("kill-server"));
    return { markers: { TMUX: `${socket},1,0`, TMUX_PANE: "%0" }, panes: () => tmux("list-panes", "-aF", "#D") };
  }
  const { socket, clientSocket } = sessionAt(desk.env, "own");
  desk.run(["herdr", "--session", "own", "server"]);
  await expect.poll(() => isRunning(socket)).toBe(true);
  desk.onCleanUp(() => ask(socket, "server.stop"));
  const markers = {
    HERDR_SOCKET_PATH: socket,
    HERDR_CLIENT_SOCKET_PATH: clientSocket,
    HERDR_SESSION: "own",
    HERDR_PANE_ID: "w9:p9",
  };
  return { markers, panes: () => ask(socket, "pane.list") };
}
