import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { DEFAULT_CONFIG } from "../../src/config/defaults.js";
import { transcriptMessageSchema } from "../../src/contract/transcript.js";
import { readTurnRecord } from "../../src/providers/codex/protocol/rollout.js";
import { getProvider } from "../../src/providers/registry.js";
import { damagedJson, damagedText, damagedValue, fuzz, jsonLines, scratch, unlessRefused } from "./damage.js";
import { CLAUDE_TRANSCRIPT, CODEX_ROLLOUT, ID } from "./samples.js";

// The sessions that `agent import` saves and `agent adopt` finds, which may come from anyone.

const said = { type: "user", sessionId: ID, cwd: "/old", subtype: "goal_set", message: { parts: [{ text: "Go" }] } };
const COPILOT_LOG = [
  { type: "session.start", id: "a", data: { sessionId: ID, version: 1, context: { cwd: "/old" } } },
  { type: "user.message", id: "b", data: { content: "Go" } },
];

const SESSIONS = [
  ["claude", "claude.jsonl", CLAUDE_TRANSCRIPT],
  ["codex", `rollout-2031-01-02T03-04-05-${ID}.jsonl`, CODEX_ROLLOUT],
  ["copilot", "copilot.jsonl", COPILOT_LOG],
  ["gemini", `session-2031-01-02T03-04-${ID.slice(0, 8)}.jsonl`, [said, said]],
  ["qwen", "qwen.jsonl", [said, said]],
];

test.each(SESSIONS)("a session of %s is saved only in its folder, and can be read again", async (name, file, log) => {
  const { root } = scratch();
  const home = join(root, "a/b/home");
  const provider = getProvider(name, DEFAULT_CONFIG);
  const transfer = await provider.transfer();
  const mostly = (usual: string) => fc.oneof({ arbitrary: fc.constant(usual), weight: 5 }, damagedText(usual));
  const text = fc.oneof(damagedValue(fc.constant(log)).map(jsonLines), damagedText(jsonLines(log)));
  const written = () => readdirSync(root, { recursive: true, withFileTypes: true }).filter((one) => one.isFile());

  await fuzz(fc.tuple(mostly(ID), fc.record({ name: mostly(file), text })), 60, async ([sessionId, given]) => {
    rmSync(join(root, "a"), { recursive: true, force: true });
    const source = { command: [], cwd: home, env: { HOME: home }, sessionId, startedAt: 0, dataDir: home };
    const save = await transfer.prepare(source, [given]);
    expect(written()).toEqual([]);
    await save(source);
    expect(written().filter(({ parentPath }) => !parentPath.startsWith(`${home}/.${name}/`))).toEqual([]);

    // What is exported from here is taken back as the same session.
    const files = await transfer.read(source);
    await (await transfer.prepare(source, files))(source);
    expect(await transfer.read(source)).toEqual(files);
    await unlessRefused(async () => expect((await transfer.find(source, sessionId)).cwd).toBeTypeOf("string"));
    // The others replay a session through their CLIs.
    if (name !== "claude" && name !== "codex") return;
    for await (const message of (await provider.openTranscript(source)).read())
      transcriptMessageSchema.parse(JSON.parse(JSON.stringify(message)));
  });
});

test("a rollout that is a fork of itself is not saved, and one that is here is read once", async () => {
  const { root, write } = scratch();
  const source = { command: [], cwd: root, env: { HOME: root }, sessionId: ID, startedAt: 0, dataDir: root };
  const codex = getProvider("codex", DEFAULT_CONFIG);
  const [, name] = SESSIONS[1];
  const [meta, ...rest] = CODEX_ROLLOUT;
  const history_base = { thread_id: ID, end_ordinal_exclusive: 3 };
  const text = jsonLines([{ ...meta, payload: { ...meta.payload, history_base } }, ...rest]);
  const files = [text, jsonLines(CODEX_ROLLOUT)].map((text) => ({ name, text }));
  await expect((await codex.transfer()).prepare(source, files)).rejects.toThrow("not one of codex's");

  write(`.codex/sessions/${name}`, text);
  const roles = [];
  for await (const { role } of (await codex.openTranscript(source)).read()) roles.push(role);
  expect(roles).toEqual(["user", "assistant", "tool"]);
});

test("a turn's end is read although its error nests too deeply", () => {
  const line = jsonLines([{ payload: { type: "task_complete", turn_id: "t", error: { message: "<deep>" } } }]);
  expect(readTurnRecord(JSON.parse(line))).toMatchObject({ error: { message: expect.stringContaining("can't read") } });
});

/** Stands in for opencode 1, with a file for its database. */
const OPENCODE = `case $1 in
  --version) echo 1.0.0 ;;
  export) cat "$HOME/saved" || echo "Session not found" ;;
  import) cp "$3" "$HOME/saved"; echo ses_a ;;
esac`;

test("a session of opencode is saved with no rule and no subtask, and can be read again", async () => {
  const { root } = scratch();
  const transfer = await getProvider("opencode", DEFAULT_CONFIG).transfer();
  const command = ["/bin/sh", "-c", OPENCODE, "opencode"];
  const source = { command, cwd: root, env: { HOME: root, PATH: process.env.PATH }, sessionId: "ses_a" };
  const parts = ["text", "subtask"].map((type) => ({ type, sessionID: "ses_a", text: "Go", input: { a: 1 } }));
  const session = {
    info: { id: "ses_a", directory: root, title: "Go", permission: [{ action: "allow" }] },
    messages: [{ info: { id: "m", sessionID: "ses_a" }, parts }],
  };
  await fuzz(damagedJson(session), 8, async (text) => {
    rmSync(join(root, "saved"), { force: true });
    await (await transfer.prepare(source, [{ name: "opencode-1.json", text }]))(source);
    const saved = JSON.parse(readFileSync(join(root, "saved"), "utf8"));
    expect(saved.info).not.toHaveProperty("permission");
    for (const part of saved.messages.flatMap(({ parts = [] }) => parts)) {
      expect(part.type).not.toBe("subtask");
      expect(part.sessionID).toBe("ses_a");
    }
    expect(JSON.parse((await transfer.read(source))[0].text)).toEqual(saved);
  });
});
