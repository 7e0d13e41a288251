import { visibleWidth } from "@earendil-works/pi-tui";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { blockedOn } from "../../src/contract/session.js";
import { textPrinter } from "../../src/frontends/cli/formats/index.js";
import { envelopeForPerson } from "../../src/verbs/shared/brief/person.js";
import { runs } from "../support/seeds.js";
import { fanoutOf, sample, sampleEnvelopes, TIME, turnWith } from "./samples.js";

const PIPE = { width: null, colour: false };
const terminal = (width = 100, colour = false) => ({ width, colour });
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what must not be printed
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/;

function shown(envelope, screen: { width: number | null; colour: boolean } = terminal()) {
  return textPrinter(screen, screen).envelope(envelopeForPerson(envelope, { isScoped: false, isPerson: true }));
}

function diffOf(patch: string) {
  const envelope = sample("agent/diff.json");
  return { ...envelope, result: { ...envelope.result, patch } };
}

beforeAll(() => {
  vi.stubEnv("TZ", "UTC");
  vi.setSystemTime(Date.parse(TIME) + 90_000);
});
afterAll(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

test("each verb's text is pinned", async () => {
  const pages = sampleEnvelopes().map(({ name, envelope }) => {
    const { stdout, stderr = "" } = shown(envelope);
    return `# ${name}\n${stdout}${stderr.replace(/^(?=.)/gm, "2> ")}`;
  });
  await expect(pages.join("\n")).toMatchFileSnapshot("../../golden/formats/text.txt");
});

test("off a terminal a turn prints its whole answer and nothing else", () => {
  const text = `one\n\ttwo ${"long ".repeat(9000)}`;
  expect(shown(turnWith({ text, output: null }), PIPE)).toEqual({ stdout: `${text}\n`, stderr: "" });
  expect(shown(sample("errors/agent_failed.json"), PIPE)).toEqual({ stdout: "", stderr: "" });
});

test("a question comes with the command that answers it, in a list and in a pipe too", () => {
  const asking = { status: "blocked", text: null, blocked: blockedOn("permission", "May I?") };
  expect(shown(turnWith(asking), PIPE).stdout).toBe("May I?\n");
  expect(shown(fanoutOf([{}, asking]), PIPE).stderr).toBe(
    "Reply with: orcr agent answer fanout_abcde/1 --allow (or --deny)\n",
  );
});

test("a table fits any terminal, and keeps its paths whole while they fit", () => {
  const envelope = sample("agent/ls.json");
  const [agent] = envelope.result.agents;
  fc.assert(
    fc.property(
      fc.array(fc.string({ unit: "grapheme" }), { minLength: 1 }),
      fc.integer({ min: 5, max: 120 }),
      (tasks, width) => {
        const agents = tasks.map((task, at) => ({
          ...agent,
          path: `some/long/path/${at}`,
          task: `日本語 ${task}\n${task}`,
        }));
        const lines = shown({ ...envelope, result: { agents } }, terminal(width))
          .stdout.split("\n")
          .slice(1, -1);
        expect(lines.filter((line) => visibleWidth(line) > width)).toEqual([]);
        expect(lines).toHaveLength(agents.length);
        if (width >= 17) expect(lines.map((line) => line.split(" ")[0])).toEqual(agents.map(({ path }) => path));
      },
    ),
    runs(100),
  );
});

test("answers that don't fit a table are given whole, each under its heading", () => {
  const long = "word ".repeat(30).trim();
  expect(shown(fanoutOf([{ text: "a" }, { text: "b" }])).stdout).toMatch(/^ITEM +PATH +STATUS +TEXT\n.* a\n.* b\n$/);
  expect(shown(fanoutOf([{ text: "a" }, { text: long }])).stdout).toContain(`fanout_abcde/1  completed\n${long}\n`);
});

test("no text of an agent's can drive the terminal, wherever it is", () => {
  const hostile = "\x1b]0;title\x07\x1b[2J\x9b1m\rover\b\u202e";
  const poisoned = (envelope) =>
    JSON.parse(JSON.stringify(envelope), (key, value) =>
      typeof value === "string" && !/^(kind|at|\w+_(at|time))$/.test(key) ? value + hostile : value,
    );
  for (const { name, envelope } of sampleEnvelopes()) {
    for (const screen of [PIPE, terminal(60)]) {
      const { stdout, stderr } = shown(poisoned(envelope), screen);
      const printer = textPrinter(screen, screen);
      const lines = (poisoned(envelope).result?.events ?? []).map((event) => printer.line(event));
      expect([stdout, stderr, ...lines].join(""), name).not.toMatch(CONTROL);
    }
  }
  expect(shown(turnWith({ text: hostile, output: null })).stdout).toBe("^[]0;title^G^[[2J\\u009b1m^Mover^H\\u202e\n");
});

test("a patch is coloured on a terminal, and in a pipe stays one that git can apply", () => {
  const patch = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\r\n+new\f\r\n";
  expect(shown(diffOf(patch), PIPE)).toEqual({ stdout: patch, stderr: "" });
  expect(shown(diffOf(patch), terminal(80, true)).stdout).toContain("\x1b[31m-old^M\x1b[0m\n\x1b[32m+new^L^M\x1b[0m\n");
  expect(shown(diffOf(`${patch}+\x1b[2J\n`), PIPE)).toEqual({
    stdout: `${patch}+^[[2J\n`,
    stderr: expect.stringContaining("jq -j .result.patch"),
  });
});

test("deltas are running text, with a line for what interrupts them, and the answer is not printed twice", () => {
  const of = (path: string) => ({ agent_id: path, path });
  const delta = (text: string, path = "a") => ({ kind: "delta", ...of(path), text });
  const event = (type: string, data = {}, path = "a") => ({ kind: "event", ...of(path), at: TIME, type, data });
  function streamed(lines: object[], text: string) {
    const printer = textPrinter(PIPE, PIPE, true);
    const envelope = envelopeForPerson(turnWith({ text, output: null }), { isScoped: false, isPerson: true });
    return lines.map((line) => printer.line(line)).join("") + printer.envelope(envelope).stdout;
  }
  const remark = [
    event("status"),
    delta("Let me\r"),
    delta("\nlook\x1b"),
    event("message"),
    event("tool_call", { id: "1" }),
  ];
  expect(streamed([...remark, delta("Fo"), delta("und"), event("message")], "Found")).toBe(
    "Let me\nlook^[\n03:04:05  a  tool_call  1\nFound\n",
  );
  expect(streamed([delta("Fo"), { kind: "delta_cut", ...of("a") }], "Fo")).toBe(
    "Fo\n[a left this message unfinished]\nFo\n",
  );
  // A pane gives no deltas.
  expect(streamed([event("message", { text: "So" }), event("message", { text: "Found" })], "Found")).toBe(
    "So\nFound\n",
  );
  const handles = ["a", "b"].map((path) => ({ kind: "handle", path }));
  expect(streamed([...handles, delta("1"), delta("2", "b"), delta("3")], "End")).toBe("a\n1\nb\n2\na\n3\nEnd\n");
});
