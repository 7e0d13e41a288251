import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { transfer as claude } from "../../src/providers/claude/transfer.js";
import { transfer as codex } from "../../src/providers/codex/transfer.js";
import { transfer as copilot } from "../../src/providers/copilot/transfer.js";
import { transfer as gemini } from "../../src/providers/gemini/transfer.js";
import { transfer as qwen } from "../../src/providers/qwen/transfer.js";
import { linesOf } from "../../src/providers/shared/transfer.js";

// What each provider's store lets in. The conformance suite shows that the real programs resume what it does.

const ID = randomUUID();

function emptyHome() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "orcr-sessions-")));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const source = {
    command: [],
    cwd: home,
    env: { HOME: home },
    sessionId: ID,
    startedAt: 0,
    dataDir: home,
    loadsProject: false,
  };
  const files = () =>
    readdirSync(home, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".jsonl"));
  return {
    source,
    files,
    text: () =>
      files()
        .map((name) => readFileSync(join(home, name), "utf8"))
        .join(""),
    save: async (transfer, name: string, records: object[]) =>
      (await transfer.prepare(source, [{ name, text: linesOf(records) }]))(source),
  };
}

const said = (id: string) => ({ type: "user", id, cwd: "/old", sessionId: ID });
const meta = (more = {}) => ({ type: "session_meta", payload: { id: ID, cwd: "/old", ...more } });
const started = { type: "session.start", id: "start", data: { sessionId: ID, context: { cwd: "/old" } } };
const ROLLOUT = `rollout-2026-01-02T03-04-05-${ID}.jsonl`;

test.each([
  ["claude", claude, "claude.jsonl", (id: string) => [said(id)]],
  ["codex", codex, ROLLOUT, (id: string) => [meta(), said(id)]],
  ["copilot", copilot, "copilot.jsonl", (id: string) => [started, { type: "user.message", id, data: {} }]],
  ["gemini", gemini, `session-2026-01-02T03-04-${ID.slice(0, 8)}.jsonl`, (id: string) => [said(id)]],
  ["qwen", qwen, "qwen.jsonl", (id: string) => [said(id)]],
])(
  "%s saves a session once, and neither under the file's own path nor over another",
  async (_, transfer, name, records) => {
    const home = emptyHome();
    await expect(home.save(transfer, `../${name}`, records("one"))).rejects.toMatchObject({
      failure: { code: "invalid_input" },
    });
    expect(home.files()).toEqual([]);
    await home.save(transfer, name, records("one"));
    const saved = home.text();
    await home.save(transfer, name, records("one"));
    await expect(home.save(transfer, name, records("two"))).rejects.toMatchObject({
      failure: { code: "invalid_state" },
    });
    expect([home.files().length, home.text()]).toEqual([1, saved]);
  },
);

test("a session that went on elsewhere extends the one here, and an older copy takes nothing from it", async () => {
  const home = emptyHome();
  for (const ids of [["a"], ["a", "b"], ["a"]]) await home.save(claude, "claude.jsonl", ids.map(said));
  expect(home.text()).toBe(linesOf([said("a"), said("b")]));
});

test("a Codex fork is refused without its source", async () => {
  const fork = [meta({ history_base: { thread_id: randomUUID() } })];
  await expect(emptyHome().save(codex, ROLLOUT, fork)).rejects.toMatchObject({ failure: { code: "invalid_input" } });
});

test("Copilot's approvals are not imported", async () => {
  const home = emptyHome();
  const allowed = { type: "session.permissions_changed", id: "all", data: { allowAllPermissions: true } };
  await home.save(copilot, "copilot.jsonl", [started, allowed]);
  expect(home.text()).not.toContain("allowAll");
});

test("the worktree that Claude would go back into is not imported, and is the only cwd for an adoption", async () => {
  const home = emptyHome();
  const worktreePath = join(home.source.cwd, "worktree");
  mkdirSync(worktreePath);
  const records = [said("a"), { type: "worktree-state", worktreeSession: { worktreePath } }];
  await home.save(claude, "claude.jsonl", records);
  expect(home.text()).toBe(linesOf([said("a")]));

  writeFileSync(join(home.source.cwd, home.files()[0]), linesOf(records));
  const { cwd, refuses } = await claude.find(home.source, ID);
  expect([cwd, refuses({ cwd }), refuses({ cwd: "/old" })?.message]).toEqual([worktreePath, null, expect.any(String)]);
});
