import { expect, test, vi } from "vitest";
import { blockedOn, blockedOnQuestions } from "../../src/contract/session.js";
import { Painter } from "../../src/frontends/terminal/paint.js";
import { QuestionsDialog } from "../../src/frontends/top/dialogs/answer.js";

// The shapes of question that the mock provider doesn't ask.

const question = (id: string, labels: string[], multiple = false) => ({
  id,
  text: `${id}?`,
  options: labels.map((label) => ({ label, description: null })),
  multiple,
});

/** Whether the dialog is done after the last key. */
const pressAll = (dialog: QuestionsDialog, ...names: string[]) =>
  names.map((name) => dialog.press({ name, data: name === "space" ? " " : name })).at(-1);

test("several questions are asked in turn, and some take several options", () => {
  const reply = vi.fn();
  const questions = [question("os", ["Linux", "macOS", "BSD"], true), question("name", []), question("db", ["A", "B"])];
  const dialog = new QuestionsDialog("plan", blockedOnQuestions(questions), reply);
  expect(pressAll(dialog, "space", "down", "space", "space", "down", "space", "enter")).toBe(false);
  expect(pressAll(dialog, "enter", "a", "space", "b", "enter")).toBe(false);
  expect(dialog.lines(new Painter(60, false), 10)[0]).toContain("3 of 3");
  expect(pressAll(dialog, "down", "down", "enter")).toBe(true);
  expect(reply.mock.calls).toEqual([[{ answers: { os: ["Linux", "BSD"], name: ["a b"], db: ["B"] } }]]);
});

test("a block with no question takes free text", () => {
  const reply = vi.fn();
  pressAll(new QuestionsDialog("plan", blockedOn("unknown", "It shows a dialog."), reply), "o", "k", "enter");
  expect(reply.mock.calls).toEqual([[{ prompt: "ok" }]]);
});

test("more options than fit scroll with the cursor", () => {
  const labels = Array.from({ length: 20 }, (_, at) => `option ${at}`);
  const dialog = new QuestionsDialog("plan", blockedOnQuestions([question("which", labels)]), vi.fn());
  pressAll(dialog, ...Array(19).fill("down"));
  const lines = dialog.lines(new Painter(60, false), 8);
  expect(lines).toHaveLength(8);
  expect(lines.at(-2)).toContain("› option 19");
});
