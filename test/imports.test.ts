import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

function check(files: Record<string, string>): { status: number | null; lines: string[] } {
  const root = mkdtempSync(join(tmpdir(), "orcr-imports-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [file, source] of Object.entries(files)) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), source);
  }
  const args = ["--import", "tsx", "scripts/check-imports.ts", root];
  const { status, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  return { status, lines: stderr.split("\n").filter(Boolean) };
}

test("imports that run downward pass, and those in comments and strings are none", () => {
  const files = {
    "loader.ts": 'import "./os/a.js";',
    "verbs/a.ts": 'import "zod"; import "./sub/a.js"; import "../core/a.js";',
    "core/a.ts": 'import "node:util"; import "node:path"; import "./b.js"; import "../store/a.js";',
    "os/a.ts": `import "../contract/a.js"; const text = 'import "../verbs/a.js"'; // import "../verbs/a.js";`,
  };
  expect(check(files)).toEqual({ status: 0, lines: [] });
});

test("a ring of folders is named at any depth, with an import for each edge, whatever the kind of import", () => {
  const files = {
    "hosts/a.ts": 'import { b } from "./tmux/b.js";',
    "hosts/tmux/deep/c.ts": 'export { d } from "../../d.js";',
    "services/x/a/one.ts": 'import type { Two } from "../b/two.js";',
    "services/x/b/other.ts": 'const three = await import("../c/three.js");',
    "services/x/c/other.ts": 'type Four = import("../a/four.js").Four;',
  };
  expect(check(files)).toEqual({
    status: 1,
    lines: [
      "A ring of folders: hosts/*.ts -> hosts/tmux -> hosts/*.ts",
      "  hosts/a.ts imports hosts/tmux/b.ts",
      "  hosts/tmux/deep/c.ts imports hosts/d.ts",
      "A ring of folders: services/x/a -> services/x/b -> services/x/c -> services/x/a",
      "  services/x/a/one.ts imports services/x/b/two.ts",
      "  services/x/b/other.ts imports services/x/c/three.ts",
      "  services/x/c/other.ts imports services/x/a/four.ts",
    ],
  });
});

test("each import that breaks a rule is named with the rule", () => {
  const files = {
    "core/a.ts": 'import "node:fs"; import "zod/v3"; import type { A } from "../providers/a.js";',
    "extras/a.ts": 'import "../os/a.js";',
    "frontends/a.ts": 'import "../processes/runner/main.js";',
    "os/a.ts": 'import "../config/a.js"; import "../loader.js";',
    "sessions/a.ts": 'import "../core/a.js";',
  };
  const onlyPure = "but core imports only store, config, contract, os, node:util, node:path.";
  expect(check(files)).toEqual({
    status: 1,
    lines: [
      `core/a.ts imports node:fs, ${onlyPure}`,
      `core/a.ts imports zod/v3, ${onlyPure}`,
      `core/a.ts imports providers/a.ts, ${onlyPure}`,
      "extras/a.ts imports os/a.ts, but extras is in no layer: add it to LAYERS in scripts/check-imports.ts.",
      "frontends/a.ts imports processes/runner/main.ts, but a main.ts is a program, which importing would run.",
      "os/a.ts imports config/a.ts, but config is in a layer above os.",
      "os/a.ts imports loader.ts, but loader.ts is in a layer above os.",
      "sessions/a.ts imports core/a.ts, but sessions knows nothing of core.",
    ],
  });
});
