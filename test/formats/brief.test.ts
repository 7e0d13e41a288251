import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { blockedOn, blockedOnQuestions } from "../../src/contract/session.js";
import { parseExact, stringifyExact } from "../../src/os/json/exact.js";
import { BRIEF_FORMS, briefEnvelope } from "../../src/verbs/shared/brief/index.js";
import { assertPublished } from "../support/published.js";
import { runs } from "../support/seeds.js";
import { fanoutOf, sample, sampleEnvelopes, turnWith } from "./samples.js";

function printed(envelope, isScoped = false) {
  const line = stringifyExact(briefEnvelope(envelope, { isScoped, isPerson: false }));
  assertPublished("envelope", JSON.parse(line));
  return line;
}
const brief = (envelope, isScoped = false) => JSON.parse(printed(envelope, isScoped)).result;

test("each verb's brief form is published, and pinned", async () => {
  const lines = sampleEnvelopes().map(({ name, envelope }) => `# ${name}\n${printed(envelope)}\n`);
  await expect(lines.join("")).toMatchFileSnapshot("../../golden/formats/brief.txt");
});

test("every kind of result has a brief form, but for those that are small or have to be whole", () => {
  const { verbs } = JSON.parse(readFileSync("contract/commands.json", "utf8"));
  const kinds = new Set<string>(verbs.flatMap(({ reference }) => reference.kinds));
  const whole = ["otlp", "scheduler", "schema", "setting", "skill_installation", "tick"];
  expect([...Object.keys(BRIEF_FORMS), ...whole].sort()).toEqual([...kinds].sort());
});

test("25 short items fit in 4 KB, and 100 long ones in what Claude Code shows of a command", () => {
  const short = { text: "No defects found in this file. The tests cover each of its branches." };
  expect(printed(fanoutOf(Array(25).fill(short))).length).toBeLessThan(4096);
  for (const count of [1, 25, 100])
    expect(printed(fanoutOf(Array(count).fill({ text: "long ".repeat(9000) }))).length).toBeLessThan(32_000);
});

test("a text is whole, or a marked start of itself with the command for the rest", () => {
  const texts = fc.tuple(fc.string({ unit: "binary", minLength: 1 }), fc.nat(3000)).map(([one, n]) => one.repeat(n));
  fc.assert(
    fc.property(texts, (text) => {
      const result = brief(turnWith({ text, output: null, turn_number: 3 }));
      if (text.length <= 8000) return void expect([result.text, result.rest]).toEqual([text, undefined]);
      expect(result.rest).toBe("orcr agent wait 00000001 --turn 3 --format text");
      expect(result.text.isWellFormed() && result.text.endsWith("…[cut]")).toBe(true);
      expect(text.startsWith(result.text.slice(0, -6))).toBe(true);
    }),
    runs(100),
  );
});

test("an output replaces the text and keeps its digits, and one that is too long is cut as text", () => {
  const text = '{"id":12345678901234567890123}';
  expect(printed(turnWith({ text, output: parseExact(text) }))).toContain(`"status":"completed","output":${text}`);
  const long = ["x".repeat(9000)];
  const result = brief(turnWith({ text: JSON.stringify(long), output: long }));
  expect(result).toMatchObject({ text: expect.stringMatching(/^\["x+…\[cut]$/), rest: expect.any(String) });
  expect(result).not.toHaveProperty("output");
});

test("changes that are unknown are null, none are left out, and many are counted", () => {
  expect(brief(turnWith({ changes: null, files_changed: [] })).files_changed).toBeNull();
  expect(brief(turnWith({ files_changed: [] }))).not.toHaveProperty("files_changed");
  const files_changed = Array.from({ length: 5000 }, (_, at) => `src/${at}.ts`);
  const { files_changed: listed, more_files, rest } = brief(turnWith({ files_changed }));
  expect(listed).toEqual(files_changed.slice(0, 5000 - more_files));
  expect([listed.length < 300, rest]).toEqual([true, "orcr agent wait 00000001 --turn 1"]);
});

test("a question has what it takes to answer it, and a usage limit is no question", () => {
  const asked = (id: string) => ({ id, text: `${id}?`, options: [{ label: "A", description: null }], multiple: false });
  const questionOf = (blocked) => brief(turnWith({ status: "blocked", blocked })).question;
  expect(questionOf(blockedOnQuestions([asked("q1")]))).toEqual({ kind: "question", text: "q1?", options: ["A"] });
  expect(questionOf(blockedOnQuestions([asked("q1"), asked("q2")])).parts[1]).toEqual({
    id: "q2",
    text: "q2?",
    options: ["A"],
  });
  expect(questionOf(blockedOn("permission", "May I?", { tool: "Bash", input: { command: "ls" } }))).toEqual({
    kind: "permission",
    text: 'May I?\nBash: {"command":"ls"}',
  });
  expect(questionOf(blockedOn("limit", "Spent."))).toBeUndefined();
});

test("a turn that was refused a tool says so", () => {
  const denied = ["Bash", "Write", "Bash"].map((tool) => ({ tool, input: {} }));
  expect(brief(turnWith({ denied })).denied).toEqual(["Bash", "Write"]);
});

test("what can't be read again is never cut", () => {
  const inbox = sample("inbox.json");
  inbox.result.messages[0].text = "x".repeat(50_000);
  expect(brief(inbox).messages[0].text).toHaveLength(50_000);
});

test("an agent is given paths that work from its own scope", () => {
  expect(brief(fanoutOf([{}]), true).items[0].path).toBe("/fanout_abcde/0");
});
