import { expect, test } from "vitest";
import { median } from "../bench/measure.js";
import * as subjects from "../conformance/subjects.js";
import { HOSTS } from "./hosts.js";
import { setUp } from "./setup.js";

// SOAK=claude npx vitest run test/panes/soak. SOAK_HOST picks the host, and ROUNDS the length.

const { SOAK, SOAK_HOST = "tmux", ROUNDS = "200" } = process.env;
const subject = Object.values(subjects).find(({ provider }) => provider === SOAK);
const host = HOSTS.findLast(({ name }) => name === SOAK_HOST);

const PROMPTS = [
  (round: number) => `round ${round}`,
  (round: number) => `/round ${round}`,
  (round: number) => `round ${round}\n${"one more line of it\n".repeat(60)}end`,
  (round: number) => `!echo round ${round}`,
];

test.runIf(SOAK)(`${ROUNDS} follow-ups lose no prompt and miss no completion`, { timeout: 3_600_000 }, async () => {
  const desk = await setUp(subject, host);
  await desk.ok("agent ask --name a --gc never start");
  const { terminal } = await desk.pane("a");
  const prompts = Array.from({ length: Number(ROUNDS) }, (_, round) => PROMPTS[round % PROMPTS.length](round));
  const times: number[] = [];
  for (const [round, prompt] of prompts.entries()) {
    const turn = await desk.ok("agent resume a --timeout 1m -p -", { input: prompt });
    expect(turn).toMatchObject({ turn_number: round + 2, status: "completed", delivery: "confirmed", text: prompt });
    times.push(turn.timing.wall_ms);
  }
  const { messages } = await desk.ok("agent logs a");
  expect(messages.filter(({ role }) => role === "user").map(({ text }) => text)).toEqual(["start", ...prompts]);
  expect((await desk.pane("a")).terminal).toBe(terminal);
  console.log(`${times.length} turns in one TUI: median ${median(times)} ms, slowest ${Math.max(...times)} ms`);
});
