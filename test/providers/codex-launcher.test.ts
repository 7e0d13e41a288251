import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { withoutLauncher } from "../../src/providers/codex/protocol/launcher.js";
import { scratchFolder } from "../support/stage.js";

const installed = (program: string) => ({ command: [program, "--flag"], cwd: "/", env: { KEPT: "1" } });

test("npm's launcher gives way to the native program, with its arguments and the variables that it adds", () => {
  expect(withoutLauncher(installed(join(process.cwd(), "test/clis/node_modules/.bin/codex")))).toEqual({
    command: [expect.stringMatching(/\/vendor\/[\w-]+\/bin\/codex$/), "--flag"],
    cwd: "/",
    env: { KEPT: "1", CODEX_MANAGED_BY_NPM: "1", CODEX_MANAGED_PACKAGE_ROOT: expect.stringMatching(/@openai\/codex$/) },
  });
});

test("any other command, another package manager's and a package with no native program are left alone", () => {
  const root = scratchFolder();
  onTestFinished(() => rmSync(root, { recursive: true }));
  const launcher = "node_modules/@openai/codex/bin/codex.js";
  const programs = ["wrapper.sh", `.bun/${launcher}`, `broken/${launcher}`].map((path) => join(root, path));
  for (const program of programs) {
    mkdirSync(dirname(program), { recursive: true });
    writeFileSync(program, "");
  }
  const native = `node_modules/@openai/codex-${process.platform}-${process.arch}`;
  symlinkSync(join(process.cwd(), "test/clis", native), join(root, ".bun", native));
  for (const program of programs) expect(withoutLauncher(installed(program))).toEqual(installed(program));
});
