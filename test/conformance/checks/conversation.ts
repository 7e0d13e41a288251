import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { TOKENS } from "../../support/model/script.js";
import type { World } from "../../support/world.js";
import { type Check, eventsOf, lastRequest, type Trial } from "../trial.js";

const PERSONA = "You are a lighthouse keeper.";
const CALLERS_MARKERS = { CLAUDE_CODE_CHILD_SESSION: "callers", CODEX_THREAD_ID: "callers", CLAUDECODE: "callers" };
const FIRST_PROMPT = "@write note.txt hello\n@sh sh look-around.sh";
const LOOK_AROUND = `env > env.txt
orcr agent ask -a mock --host headless --name child hi > child.json
pwd`;

// A real CLI takes seconds to start, so one conversation goes through all of these stages.
export const conversationChecks: Check[] = [
  {
    name: "a conversation keeps its session and settings, can be read and forked, and never quietly starts afresh",
    needs: ["resume"],
    covers: ["model", "effort", "persona", "usage", "cost", "transcript", "fork", "deltas"],
    async run(trial) {
      const world = await trial.setUp();
      const first = await takeFirstTurn(trial, world);
      if (trial.claims("fork")) await world.ok("agent fork team/a --name b");
      else await world.fails("unsupported", "agent fork team/a --name b");
      await followUp(trial, world, first);
      if (trial.claims("fork")) await useFork(trial, world, first);
      await readLogs(trial, world, first);
      await loseSession(trial, world);
    },
  },
];

async function takeFirstTurn(trial: Trial, world: World) {
  const { subject, host, claims } = trial;
  const cwd = world.mkdir("project");
  world.write("project/look-around.sh", LOOK_AROUND);
  const settings = [
    ...(claims("model") ? ["--model", subject.otherModel] : []),
    ...(claims("effort") ? ["--effort", "low"] : []),
    ...(claims("persona") ? ["--persona", PERSONA] : []),
  ];
  const env = { ...CALLERS_MARKERS, USERS_OWN: "kept" };
  const turn = await world.ok("agent ask --path team/a --cwd project", ...settings, FIRST_PROMPT, { env });
  expect(turn).toMatchObject({
    agent: { provider: subject.provider, host, path: "team/a", session_id: expect.any(String) },
    status: "completed",
    text: cwd,
    delivery: "confirmed",
    native_status: "completed",
    semantic_outcome: "unknown",
    continuity: "new",
    files_changed: ["child.json", "env.txt", "note.txt"],
    denied: [],
  });
  expect(world.read("project/note.txt").trim()).toBe("hello");
  expectUsage(trial, turn.usage, 3);
  expectSettingsSent(trial, world);
  expect(await eventsOf(world, "team/a", "tool_result")).toMatchObject([{ is_error: false }, { is_error: false }]);

  expect(world.read("project/env.txt")).toMatch(/^USERS_OWN=kept$/m);
  expect(world.read("project/env.txt")).not.toMatch(/=callers$/m);
  expect(JSON.parse(world.read("project/child.json")).result).toMatchObject({
    agent: { path: "team/child", parent_id: turn.agent.id },
  });
  return turn;
}

async function followUp(trial: Trial, world: World, first) {
  const { error, result: turn, lines } = await world.orcr("agent resume team/a /clear --stream --deltas");
  expect(error).toBeNull();
  const deltas = lines.filter(({ kind }) => kind.startsWith("delta")).map(({ text }) => text ?? "(cut)");
  expect(deltas.join("")).toBe(trial.claims("deltas") ? "/clear" : "");
  const { session_id, cwd, model } = first.agent;
  expect(turn).toMatchObject({
    agent: { session_id, cwd, model },
    turn_number: 2,
    text: "/clear",
    continuity: "verified",
    files_changed: [],
  });
  if (trial.claims("usage")) expectUsage(trial, turn.usage, 1);
  expectSettingsSent(trial, world);
  if (trial.subject.real) expect(world.model.requests.at(-1).prompts).toEqual([FIRST_PROMPT, "/clear"]);
}

/** It has what its source had said when it was made, and nothing since. */
async function useFork(trial: Trial, world: World, first) {
  const turn = await world.ok("agent resume b @recall");
  expect(turn).toMatchObject({ text: FIRST_PROMPT, continuity: "forked", turn_number: 1 });
  expect(turn.agent.session_id).not.toBe(first.agent.session_id);
  if (trial.claims("usage")) expectUsage(trial, turn.usage, 1);
  expectSettingsSent(trial, world);
}

async function readLogs({ claims, subject }: Trial, world: World, first) {
  if (!claims("transcript")) return void (await world.fails("unsupported", "agent logs team/a"));
  const { messages, path } = await world.ok("agent logs team/a");
  expect(messages.filter(({ role }) => role === "user").map(({ text }) => text)).toEqual([FIRST_PROMPT, "/clear"]);
  expect(messages.flatMap(({ tool_calls }) => tool_calls)).toHaveLength(2);
  expect(messages.slice(-3)).toMatchObject([
    { role: "assistant", text: first.text },
    { role: "user" },
    { role: "assistant", text: "/clear" },
  ]);
  // A replay has no tokens. A file counts each of the four requests once, however many records it makes of one.
  if (!subject.real || path === null) return;
  expect(messages.flatMap(({ usage }) => usage?.input_tokens ?? [])).toEqual(Array(4).fill(TOKENS.input));
}

async function loseSession({ subject }: Trial, world: World) {
  const requests = world.model.requests.length;
  rmSync(join(world.home, subject.sessionsDir), { recursive: true });
  const { result } = await world.fails("continuity_unverified", "agent resume team/a hello");
  expect(result).toMatchObject({ status: "failed", delivery: "not_sent", continuity: null });
  expect(world.model.requests).toHaveLength(requests);
}

/** What a provider doesn't know is null, never a part of the truth. */
function expectUsage({ claims }: Trial, usage, requests: number) {
  const tokens = (each: number) => (claims("usage") ? each * requests : null);
  expect(usage).toEqual({
    input_tokens: tokens(TOKENS.input),
    cached_input_tokens: tokens(TOKENS.cached),
    output_tokens: tokens(TOKENS.output),
    cost_usd: claims("cost") ? expect.any(Number) : null,
    unpriced_turns: claims("cost") ? 0 : 1,
  });
}

function expectSettingsSent({ subject, claims }: Trial, world: World) {
  if (!subject.real) return;
  if (claims("model")) expect(lastRequest(world)).toContain(subject.otherModel);
  if (claims("effort")) expect(lastRequest(world)).toContain('"effort":"low"');
  if (claims("persona")) expect(lastRequest(world)).toContain(PERSONA);
}
