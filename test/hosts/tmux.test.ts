import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { Pane, PaneDriver } from "../../src/hosts/shared/driver.js";
import { socketOf } from "../../src/hosts/tmux/socket.js";
import { bracketed, eventually, failsWith, places, setUp, TMUX } from "./setup.js";

/** The flags by which a person reaches the driver's server. */
async function serverFlags(driver: PaneDriver, pane: Pane) {
  const { argv } = await driver.attachCommand(pane, { takeover: false });
  return argv.slice(1, argv.indexOf("has-session"));
}

test("the server is particular to the home and the session name, however long the home's path", async () => {
  const { home, driver, open, start, run } = await setUp(TMUX);
  const [renamed, deep] = [await open({ session: "other" }), await open({ stateDir: join(home, "x".repeat(120)) })];
  await start("a");
  await start("b", { on: renamed });
  const flags = await serverFlags(deep, await start("c", { on: deep }));
  const socket = run([...flags, "display-message", "-p", "#{socket_path}"]).trim();
  expect(socketOf({ stateDir: join(home, "x".repeat(120)), session: "orcr" }).path).toBe(socket);
  expect(await Promise.all([driver, renamed, deep].map(places))).toEqual([["w a"], ["w b"], ["w c"]]);
  await deep.stop();
  rmSync(socket);
});

test("the server that the caller sits in, and the user's config, are left out of it", async () => {
  const { home, env, open, start, run } = await setUp(TMUX);
  const users = ["-S", join(home, "users")];
  run([...users, "new-session", "-d", "-s", "w", "sleep", "600"]);
  const pid = Number(run([...users, "display-message", "-p", "#{pid}"]));
  onTestFinished(() => void process.kill(pid));
  writeFileSync(join(home, ".tmux.conf"), "set -g remain-on-exit on");
  mkdirSync(join(home, "sockets"));
  const inside = { TMUX: `${users[1]},${pid},0`, TMUX_PANE: "%0", TMUX_TMPDIR: join(home, "sockets") };
  const on = await open({ env: { ...env, ...inside } });
  const flags = await serverFlags(on, await start("a", { on }));
  expect(run([...flags, "show-options", "-gv", "remain-on-exit"])).toBe("off\n");
  expect(run([...users, "list-panes", "-a", "-F", "#{pane_id}"])).toBe("%0\n");
  expect(readdirSync(inside.TMUX_TMPDIR)).toEqual([]);
});

test("the server is marked as orcr's own, and gone with its last pane", async () => {
  const { driver, start, run } = await setUp(TMUX);
  const pane = await start("a");
  const flags = await serverFlags(driver, pane);
  expect(run([...flags, "show-environment", "-g", "ORCR_ROLE"])).toBe("ORCR_ROLE=tmux\n");
  await driver.close(pane);
  const listSessions = async () => run([...flags, "list-sessions"]);
  await eventually(() => listSessions().catch(String)).toContain("no server running");
});

test("a scrolled pane still gets a bracketed paste and its keys", async () => {
  const { driver, recorder, run } = await setUp(TMUX);
  const { pane, received } = await recorder("a");
  run([...(await serverFlags(driver, pane)), "copy-mode", "-t", pane.id]);
  await driver.type(pane, { text: "text", keys: ["enter"] });
  await eventually(received).toBe(`${bracketed("text")}\r`);
});

test("a pane that a person split off has no label, and stays when the agent's moves or closes", async () => {
  const { driver, start, run } = await setUp(TMUX);
  const pane = await start("a");
  run([...(await serverFlags(driver, pane)), "split-window", "-t", pane.id, "sleep", "600"]);
  await driver.move(pane, "idle");
  expect(await places(driver)).toEqual(["idle a", "w null"]);
  await driver.close(pane);
  expect(await places(driver)).toEqual(["w null"]);
});

test("a viewer that detaches, however slowly, leaves the panes and no session behind", async () => {
  const { driver, start, view, run } = await setUp(TMUX);
  const [pane] = [await start("a"), await start("b")];
  const flags = await serverFlags(driver, pane);
  const viewed = () => run([...flags, "list-clients", "-F", "#{pane_id}"]).trim();
  const { argv, env } = await driver.attachCommand(pane, { takeover: false });
  // Under a shell, since a terminal's own program is woken as soon as it stops.
  await view({ argv: ["sh", "-c", '"$@"; exit', "sh", ...argv], env });
  await eventually(viewed).toBe(pane.id);
  const pid = Number(run([...flags, "list-clients", "-F", "#{client_pid}"]));
  process.kill(pid, "SIGSTOP");
  run([...flags, "detach-client"]);
  expect(await places(driver).finally(() => process.kill(pid, "SIGCONT"))).toEqual(["w a", "w b"]);
  await eventually(viewed).toBe("");
  await eventually(() => run([...flags, "list-sessions", "-F", "#{session_name}"])).toBe("w\n");
});

test("a frozen server is host_unavailable, never an empty list", async () => {
  const { driver, open, start, run } = await setUp(TMUX);
  const pid = Number(run([...(await serverFlags(driver, await start("a"))), "display-message", "-p", "#{pid}"]));
  process.kill(pid, "SIGSTOP");
  const listing = (await open({ deadlineMs: 200 })).list().finally(() => process.kill(pid, "SIGCONT"));
  await expect(listing).rejects.toMatchObject(failsWith("host_unavailable"));
});
