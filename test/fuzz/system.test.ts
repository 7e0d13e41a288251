import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { editsBetweenTrees, mergeCommits } from "../../src/git/branches/commits.js";
import { usersFilesAt } from "../../src/git/branches/fast-forward.js";
import { Git } from "../../src/git/shared/git.js";
import { listIntegrations, otherSessions } from "../../src/hosts/herdr/cli.js";
import { tmuxDriver } from "../../src/hosts/tmux/driver.js";
import { toBytePath } from "../../src/os/byte-paths.js";
import { Home } from "../../src/os/home.js";
import { addRecord, isRecordOf, readRecords, removeDeadRecords } from "../../src/os/processes/records.js";
import { readProcessTable, variableOf } from "../../src/os/processes/table.js";
import { branchOf, checkoutsOf } from "../../src/services/landing/checkouts.js";
import { filtersOf } from "../../src/services/worktrees/filters.js";
import { readStatus, submodulesOf } from "../../src/services/worktrees/git.js";
import { damagedText, damagedValue, fuzz, jsonOf, scratch, word } from "./damage.js";

// What git, the hosts and the kernel tell orcr.

const ODD = [..."\n\r\t \"'\\#*-()é😀\u00a0\u2028", "\n\n", ") Z 1 ", "\nbare", "HEAD"];
/** It can be the name of a file. */
const oddName = fc
  .array(fc.oneof({ arbitrary: fc.constantFrom(...ODD), weight: 3 }, word), { minLength: 1, maxLength: 4 })
  .map((parts) => Buffer.from(`x${parts.join("").replaceAll("/", "").slice(0, 40)}`).toString());

test("git's output is read right, whatever its files, folders and branches are called", async () => {
  const { root, write } = scratch();
  const env = { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: "1" };
  write(".gitconfig", "[user]\nname=a\nemail=a@localhost\n");
  async function check(name: string) {
    const folder = mkdtempSync(join(root, "case"));
    const inCheckout = (file: string) => join(folder.slice(root.length), name, file);
    const [top, branch] = [join(folder, name), name.replace(/[\0- \x7f~^:?*[\\.{]/g, "_")];
    const run = (...args: string[]) => execFileSync("git", args, { cwd: top, env, encoding: "utf8" }).trim();
    function commit(text: string) {
      write(inCheckout(name), text);
      run("add", "-A");
      return run("commit-tree", run("write-tree"), "-m", text, ...(text === "base" ? [] : ["-p", "HEAD"]));
    }
    write(inCheckout(".gitattributes"), "x* filter=odd\n");
    run("init", "-q", "--template=", "-b", branch);
    run("update-ref", "HEAD", commit("base"));
    const git = new Git(top, env);
    const path = toBytePath(name);
    expect(await readStatus(git, true)).toEqual({ head: run("rev-parse", "HEAD"), dirty: false });
    expect(await branchOf(git)).toBe(branch);
    expect(await checkoutsOf(new Git(join(top, ".git"), env), null)).toEqual([{ path: top, branch, isMain: true }]);
    expect(await filtersOf(git, [path, "plain"])).toEqual(new Map([[path, "odd"]]));

    const [ours, theirs] = [commit("ours"), commit("theirs")];
    const edits = await editsBetweenTrees(git, ours, theirs);
    expect(edits).toMatchObject([{ path, before: { mode: "100644" }, after: { mode: "100644" } }]);
    expect(await usersFilesAt(git, edits)).toEqual([path]);
    expect((await mergeCommits(git, ours, theirs)).conflicts).toEqual([path]);
    expect((await readStatus(git, true)).dirty).toBe(true);
    run("config", "--file", ".gitmodules", `submodule.${branch}.path`, branch);
    expect(await submodulesOf(git, top)).toEqual([{ name: branch, path: branch }]);
  }
  await check(`x${ODD.join("")}`);
  await fuzz(oddName, 1, check);
});

/** A host's program that prints the file beside it. */
function fakeHost() {
  const { root, write } = scratch();
  const program = write("host", '#!/bin/sh\nexec /bin/cat "$0.printed"\n');
  chmodSync(program, 0o755);
  return { root, write, options: { program, session: "own", stateDir: root, env: { HOME: root } } };
}

const banner = damagedText("\x1b[32mmise using node 20.1.0\x1b[0m");

test("tmux's panes are read whole, whatever their labels say and a wrapper prints", () => {
  const { write, options } = fakeHost();
  write("tmux-own.sock", "");
  const labels = fc.array(word.map((label) => label.replace(/[\t\n]/g, "_")));
  return fuzz(fc.tuple(banner, labels, banner), 10, async ([before, labels, after]) => {
    const panes = labels.map((label, at) => ({ id: `%${at}`, terminal: `%${at}-7-9`, workspace: "a", label }));
    const lines = panes.map(({ terminal, label }) => `${terminal}\ta\t${label}\n`);
    write("host.printed", [before, ...lines, "%0-7-9\tview/1\t\n", after].join(""));
    expect(await tmuxDriver(options).list()).toEqual(panes.map((pane) => ({ ...pane, label: pane.label || null })));
  });
});

test("herdr's integrations are read, whatever a wrapper prints", () => {
  const { write, options } = fakeHost();
  return fuzz(fc.tuple(banner, word), 8, async ([before, path]) => {
    write("host.printed", `${before}\nclaude: outdated (${path})\ncodex: current (${path})\n`);
    expect(await listIntegrations(options)).toMatchObject({ claude: { state: "outdated" }, codex: { fix: null } });
  });
});

test("whatever herdr answers, its agents are listed soundly or the answer is refused", async () => {
  const { root, write, options } = fakeHost();
  const socket_path = join(root, "s");
  let answer = "";
  await using server = createServer((socket) =>
    socket.once("data", (request) => {
      const pong = jsonOf({ result: { type: "pong", version: "1.0.0", protocol: 99 } });
      socket.end(`${request.includes('"ping"') ? pong : answer}\n`);
    }),
  );
  await once(server.listen(socket_path), "listening");
  write("host.printed", jsonOf({ sessions: [{ name: "theirs", running: true, socket_path }] }));
  const [session] = await otherSessions(options);

  const pane = { pane_id: "p", terminal_id: "t", workspace_id: "w", agent: "claude", cwd: "/old" };
  const replies = fc.oneof(fc.constantFrom("done", "constructor"), word).map((agent_status) => {
    const panes = [{ ...pane, agent_status, agent_session: { kind: "id", value: "s" } }];
    const snapshot = { workspaces: [{ workspace_id: "w", label: "a" }], panes, layouts: [] };
    return { result: { type: "session_snapshot", snapshot } };
  });
  const refusal = damagedText(jsonOf({ error: { code: "invalid_request", message: "No." } }));
  await fuzz(fc.oneof({ arbitrary: damagedValue(replies).map(jsonOf), weight: 4 }, refusal), 100, async (text) => {
    answer = text;
    for (const { status, provider, pane } of await session.agents()) {
      expect(["idle", "working", "blocked", "unknown"]).toContain(status);
      for (const field of [provider, pane.terminal, pane.workspace]) expect(field).toBeTypeOf("string");
    }
  });
});

test.runIf(process.platform === "linux")("a process is read and recorded, whatever it is called", () => {
  const { root, write } = scratch();
  const home = new Home({ ORCR_HOME: root });
  return fuzz(fc.tuple(oddName, word, oddName), 10, async ([name, value, stray]) => {
    const program = join(root, name);
    symlinkSync("/bin/sh", program);
    const child = spawn(program, ["-c", "echo; read line"], { argv0: "sh", env: { MARK: value }, detached: true });
    const recorded = (entry) => readRecords(home).filter((record) => isRecordOf(entry, record));
    const [entry] = await once(child.stdout, "data").then(() => readProcessTable(child.pid));
    try {
      // The kernel keeps 15 bytes of the name.
      const kept = Buffer.from(name).subarray(0, 15).toString();
      expect(entry).toMatchObject({ name: kept, parent: process.pid, session: child.pid });
      expect(variableOf(entry, "MARK")).toBe(value);
      for (const file of [stray, `${child.pid} ${stray} A=c`]) write(`processes/${file}`, "");
      addRecord(home, entry, "A=b");
      removeDeadRecords(home);
      expect(recorded(entry)).toMatchObject([{ variable: "A=b" }]);
    } finally {
      child.stdin.end();
      await once(child, "close");
      rmSync(program);
    }
    removeDeadRecords(home);
    expect(recorded(entry)).toEqual([]);
  });
});
