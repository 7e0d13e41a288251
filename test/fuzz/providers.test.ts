import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { z } from "zod/v3";
import { DEFAULT_SETTINGS } from "../../src/config/settings.js";
import { blockedSchema, quotaWindowSchema, type SessionEvent } from "../../src/contract/session.js";
import { sumUsage, usageSchema } from "../../src/contract/usage.js";
import { parseJson } from "../../src/os/json/json.js";
import { documentsIn, messageReader, versionIn } from "../../src/os/json/printed.js";
import { parsePs } from "../../src/os/processes/table.js";
import { customAcpProvider } from "../../src/providers/acp/index.js";
import { claude } from "../../src/providers/claude/index.js";
import { codex } from "../../src/providers/codex/index.js";
import { readDialog } from "../../src/sessions/pane/screen.js";
import { damagedText, damagedValue, fuzz, jsonLines, scratch, word } from "./damage.js";
import {
  ACP_STREAM,
  CLAUDE_HOOKS,
  CLAUDE_STREAM,
  CLAUDE_TRANSCRIPT,
  CODEX_ROLLOUT,
  CODEX_STREAM,
  ID,
  SCREENS,
} from "./samples.js";

// What other programs print, as a later version or a gateway might get it wrong.

const launchIn = (home: string, command: string[] = []) => ({
  ...DEFAULT_SETTINGS,
  ...{ command, cwd: home, env: { HOME: home }, dataDir: home, session: { mode: "new" }, permissions: "bypass" },
  ...{ memo: null, bounds: null, loadsProject: true, allowedTools: null, mcpServers: {}, outputSchema: null },
});

/** Only what a model or a tool writes can nest without limit. The protocol's own fields can't. */
function printed(records: unknown[]) {
  const isFree = (key: string) => /^(input|tool_input|arguments|rawInput|rawOutput|a)$/.test(key);
  return jsonLines(JSON.parse(JSON.stringify(records, (key, part) => (part === "<deep>" && !isFree(key) ? [] : part))));
}

/** What reaches an envelope as it is must fit the contract. */
function expectSound(event: SessionEvent) {
  if (event.type === "usage") usageSchema.parse(sumUsage([event.usage].flat()));
  if (event.type === "quota") quotaWindowSchema.array().parse(event.windows);
  if (event.type === "blocked") blockedSchema.parse(event.blocked);
  if (event.type !== "ended") return;
  const { ending } = event;
  if (ending.status === "completed") expect(ending.text).toBeTypeOf("string");
  if (ending.status === "blocked") blockedSchema.parse(ending.blocked);
  if (ending.status === "failed") expect(ending.failure.code, ending.failure.details.stack).not.toBe("internal");
}

/** Answers each request with the next result. It prints the turn before it answers the prompt, and then exits. */
const SERVER = `exec 3<results
while read -r request; do
  case $request in *'"id":'*'"method":'*) ;; *) continue ;; esac
  case $request in *turn/start* | *session/prompt*) cat turn; last=1 ;; esac
  read -r result <&3
  id=\${request#*'"id":'}
  printf '{"jsonrpc":"2.0","id":%s,"result":%s}\\n' "\${id%%,*}" "\${result:-null}"
  [ -z "$last" ] || exit
done`;

test.each([
  ["claude", claude, "cat turn", CLAUDE_STREAM],
  ["codex", codex, SERVER, CODEX_STREAM],
  ["an ACP agent", customAcpProvider("own", []), SERVER, ACP_STREAM],
])("whatever %s prints, its session ends once, and with no fault of orcr's", async (_, provider, script, stream) => {
  const { root, write } = scratch();
  const { results = [], start, work, ends } = stream;
  const turn = fc.tuple(fc.subarray(work), fc.constantFrom(...ends)).map(([some, end]) => [...start, ...some, end]);
  // The ACP SDK logs each message that it refuses.
  using _log = vi.spyOn(console, "error").mockReturnValue();
  const statuses = new Set();
  const answers = fc.oneof({ arbitrary: fc.constant(results), weight: 3 }, damagedValue(fc.constant(results), 1));
  await fuzz(fc.tuple(answers, damagedValue(turn, 6)), 40, async ([answered, records]) => {
    write("results", printed(answered));
    write("turn", printed(records));
    const session = await provider.open(launchIn(root, ["/bin/sh", "-c", script]));
    session.send({ id: "prompt", text: "Go", raw: false, images: [] });
    const events = [];
    for await (const event of session.events) events.push(event);
    await session.close();
    events.forEach(expectSound);
    expect(events.filter(({ type }) => type === "ended")).toEqual([events.at(-1)]);
    statuses.add(events.at(-1).ending.status);
  });
  expect(statuses).toContain("completed");
});

const CODEX_HOOKS = [{ turn_id: "t", tool_name: "Bash", tool_input: { command: "ls", description: "List" } }];

test.each([
  ["claude", claude, CLAUDE_HOOKS, CLAUDE_TRANSCRIPT],
  ["codex", codex, CODEX_HOOKS, CODEX_ROLLOUT],
])("whatever the TUI of %s records or shows, its turn is read", async (_, provider, hooks, transcript) => {
  const { root, write } = scratch();
  const tui = await provider.pane.tui();
  const transcript_path = write("sessions/2031/01/02/transcript.jsonl", "");
  const prompt = { hook_event_name: "UserPromptSubmit", session_id: ID, turn_id: "t", transcript_path };
  const turn = fc.tuple(damagedValue(fc.subarray(hooks), 1), damagedValue(fc.constant(transcript), 6));
  let endings = 0;
  await fuzz(fc.tuple(turn, damagedText(...SCREENS)), 150, ([[payloads, records], screen]) => {
    const reader = tui.follow(launchIn(root), { byPerson: true, folder: root, emit: expectSound, say() {} });
    const hook = (kind, payload) => reader.onHook({ kind, payload: parseJson(printed([payload])), at: 0, reply() {} });
    hook("prompt", prompt);
    for (const payload of payloads) hook("hold", payload);
    for (const record of records) reader.read(parseJson(printed([record])));
    for (const ending of [reader.outcome(), reader.checkScreen(screen)].filter(Boolean)) {
      expectSound({ type: "ended", ending });
      endings++;
    }
    // A draft may be wrapped or trimmed, but has nothing that the screen lacks.
    expect(screen.replace(/\s/g, "")).toContain(tui.draftOn(screen)?.replace(/\s/g, "") ?? "");
  });
  expect(endings).toBeGreaterThan(0);
});

test("the options of a dialog are on its screen, and the selected one is among them", () =>
  fuzz(damagedText(...SCREENS), 300, (screen) => {
    const { options = [], selected = -1 } = readDialog(screen) ?? {};
    for (const option of new Set(options)) expect(screen).toContain(option);
    expect(options[selected] === undefined).toBe(options.length === 0);
  }));

test("a document and a version are found among whatever a wrapper prints", () => {
  const banner = damagedText("\x1b]0;a title\x07\x1b[32mmise {using} node 20.1.0\x1b[0m");
  return fuzz(fc.tuple(banner, word, banner), 300, ([before, value, after]) => {
    const document = { found: value };
    // Each line ends any escape that the damage has left open.
    const around = (line: string) => [before, line, after].join("\x07\x07\n");
    expect(documentsIn(around(JSON.stringify(document)), z.object({ found: z.string() }))).toEqual([document]);
    expect(
      around(`\n${JSON.stringify(document)}\n`)
        .split("\n")
        .flatMap(messageReader(["found"])),
    ).toEqual([document]);
    expect(versionIn(around("\ncli 1.2.3\n"), /cli (\S+)/)).toBe("1.2.3");
  });
});

test("ps's listing is read whole, whatever the commands in it say", () => {
  const row = fc.record({ above: fc.nat(), state: fc.constantFrom("S", "Ss", "R+", "Z"), words: fc.array(word) });
  return fuzz(fc.array(row), 200, (rows) => {
    const table = rows.map((one, at) => ({ ...one, pid: at + 2, parent: 1 + (one.above % (at + 1)) }));
    // ps escapes a line feed.
    const lines = table.map(({ pid, parent, state, words }) =>
      [pid, parent, pid, state, "Thu Jan  2 03:04:05 2031", ...words].join(" ").replaceAll("\n", "\\012"),
    );
    const living = table.filter(({ state }) => state !== "Z");
    const started = "Thu-Jan-2-03:04:05-2031";
    const read = parsePs(`${lines.join("\n")}\n`);
    expect(read).toMatchObject(living.map(({ pid, parent }) => ({ pid, parent, started })));
    for (const { pid, session } of read) expect(session).toBeLessThanOrEqual(pid);
  });
});
