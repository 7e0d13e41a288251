import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { DEFAULT_CONFIG } from "../../src/config/defaults.js";
import { reaches } from "../../src/contract/access.js";
import { narrow } from "../../src/core/rights/access.js";
import { Home } from "../../src/os/home.js";
import { accessTo } from "../../src/providers/shared/bounds.js";
import { projectInstructions } from "../../src/providers/shared/system-prompt.js";
import { hiddenPaths } from "../../src/services/bounds/hidden.js";
import { readOnlyPaths } from "../../src/services/bounds/read-only.js";
import { runs } from "../support/seeds.js";
import { scratchFolder } from "../support/stage.js";

function folderWith(files: Record<string, string | Buffer>, links: Record<string, string> = {}) {
  const root = scratchFolder();
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
  return root;
}

test("narrowed access reaches nothing that the holder can't, and is whole if nothing was beyond", () => {
  const hosts = ["a.test", "x.a.test", "xa.test", "*.a.test", "*.x.a.test", "y.x.a.test"];
  const access = fc.record({
    add_dirs: fc.subarray(["/a", "/a/b", "/ab", "/w/sub"]),
    network: fc.boolean(),
    allow_hosts: fc.subarray(hosts),
  });
  const property = fc.property(access, access, (wanted, held) => {
    const { access: given, beyond } = narrow(wanted, { ...held, cwd: "/w" });
    for (const host of hosts) if (reaches(given, host)) expect(reaches(held, host)).toBe(true);
    for (const dir of given.add_dirs)
      expect(["/w", ...held.add_dirs].some((one) => `${dir}/`.startsWith(`${one}/`))).toBe(true);
    if (beyond.length === 0) expect(given).toEqual(wanted);
  });
  fc.assert(property, runs(1000));
  expect(hosts.filter((host) => reaches({ network: false, allow_hosts: ["*.a.test"] }, host))).toEqual([
    "x.a.test",
    ...hosts.slice(3),
  ]);
});

test("the deepest rule decides, wherever a path's links lead", () => {
  const links = { "w/out": "..", "w/dangling": "../new", "w/key": "../keys/id", "w/loop": "loop" };
  const root = folderWith({ "w/.git/HEAD": "", "keys/id": "", "keys/own/x": "" }, links);
  const at = (...paths: string[]) => paths.map((path) => `${root}/${path}`);
  const bounds = { writable: at("w", "keys/own"), readOnly: at("w/.git"), hidden: at("keys") };
  const paths = [
    "w/new/file",
    "keys/own/y",
    "w/loop",
    "w/.git/x",
    "w2",
    "w/out/x",
    "w/dangling",
    "w/out/../x",
    "w/key",
  ];
  expect(at(...paths).map((path) => accessTo(bounds, path))).toEqual([
    ...Array(3).fill("write"),
    ...Array(5).fill("read"),
    "none",
  ]);
});

test("a guarded path can't be created under a name that a Mac's disk takes for the same", () => {
  const root = folderWith({ "w/x": "" });
  const bounds = { writable: [`${root}/w`], readOnly: [`${root}/w/.claude`], hidden: [`${root}/w/.ssh`] };
  const paths = ["w/.CLAUDE/settings.json", "w/.\u017fSh/id", "w/.claudes", "W/x"];
  expect(paths.map((path) => accessTo(bounds, `${root}/${path}`))).toEqual(["read", "none", "write", "read"]);
});

test("hidden paths follow variables and links, and config adds and lifts any but orcr's own", () => {
  const HOME = folderWith({ "dotfiles/ssh/id": "" }, { ".ssh": "dotfiles/ssh" });
  const env = { HOME, KUBECONFIG: "/k/a:/k/b", XDG_CONFIG_HOME: "/xdg", NETRC: "/dev/null" };
  const hidden_paths = ["~/vault", "!~/.aws", "!~/.orcr", "!~/.config"];
  const hidden = hiddenPaths(new Home(env), { ...DEFAULT_CONFIG, hidden_paths }, env).map((path) =>
    path.replace(HOME, "~"),
  );
  expect(hidden).toEqual(
    expect.arrayContaining([
      "~/.ssh",
      "~/dotfiles/ssh",
      "/k/a",
      "/k/b",
      "~/vault",
      "~/.orcr/env",
      "/xdg/herdr/sessions",
    ]),
  );
  expect(hidden.filter((path) => ["~/.aws", "~/.config/gh", "/dev/null"].includes(path))).toEqual([]);
});

test("a project's instructions are read from its root down, with their imports, and from nowhere else", () => {
  const root = folderWith({
    "outside.md": "outside",
    "repo/.git/HEAD": "ref: refs/heads/main",
    "repo/CLAUDE.md": "root @docs/style.md @../outside.md @CLAUDE.md @big.md me@docs/other.md",
    "repo/docs/style.md": Buffer.from("\uFEFFstyle é\r\n", "utf16le"),
    "repo/docs/other.md": "other",
    "repo/big.md": "x".repeat(2 ** 20),
    "repo/sub/AGENTS.md": "sub",
  });
  const parts = projectInstructions({ cwd: `${root}/repo/sub`, bounds: null }, [["CLAUDE.md", "AGENTS.md"]]);
  expect(parts.map((part) => part.replace(/^.*repo\//, ""))).toEqual([
    expect.stringMatching(/^CLAUDE.md:\n\nroot/),
    "sub/AGENTS.md:\n\nsub",
    "docs/style.md:\n\nstyle é",
    "big.md were not loaded. Read them first.",
  ]);
});

test("an agent can't change a hook's program or script, though it may write the folder that a hook names", () => {
  const root = folderWith({ "hook.py": "", "logs/x": "" });
  const hooks = { blocked: [`${root}/missing`], turn_ended: ["python3", `${root}/hook.py`, `${root}/logs`] };
  const runtime = { home: new Home({ ORCR_HOME: "/nowhere" }), config: { ...DEFAULT_CONFIG, hooks } };
  vi.stubGlobal("ORCR_DIST", "/nowhere");
  const paths = readOnlyPaths(runtime, [root], { command: [], standbys: [] }, { HOME: "/nowhere" });
  expect(["missing", "hook.py", "logs"].map((name) => paths.includes(`${root}/${name}`))).toEqual([true, true, false]);
});
