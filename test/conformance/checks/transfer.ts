import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import type { World } from "../../support/world.js";
import { beginMockSession } from "../../transfer/machines.js";
import type { Check, Trial } from "../trial.js";

const WORD = "periwinkle";

/** Each program's own way to answer one prompt, with rights that its session must not keep. All record the folder. */
const BARE_COMMANDS: Record<string, string> = {
  claude: "claude --dangerously-skip-permissions --output-format json -p",
  codex: "codex exec --dangerously-bypass-approvals-and-sandbox --skip-git-repo-check --json",
  copilot: "copilot --allow-all --output-format json -p",
  gemini: "gemini --yolo --skip-trust --output-format json -p",
  opencode: "opencode run --format json",
  opencode2: "opencode2 run --standalone --format json",
  qwen: "qwen --yolo --output-format json -p",
};

export const transferChecks: Check[] = [
  {
    name: "a session that was begun without orcr is adopted, and goes on in another folder of another machine",
    needs: ["adopt"],
    covers: ["export"],
    async run(trial) {
      const world = await trial.setUp();
      await adopt(trial, world);
      if (trial.claims("export")) return carry(trial, world);
      const turn = await world.ok("agent resume a @recall");
      expect(turn).toMatchObject({ continuity: "verified", text: expect.stringContaining(WORD) });
      await world.fails("unsupported", "agent export a --out a.json");
    },
  },
];

async function adopt({ subject, claims }: Trial, world: World) {
  const cwd = world.mkdir("project");
  const bare = BARE_COMMANDS[subject.programs[0]];
  const session_id = await beginSession(world, subject.provider, bare);
  const requests = world.model.requests.length;
  const command = `agent adopt -a ${subject.provider} --name a ${bare ? "" : "--cwd project"} --session`;
  await world.fails("not_found", command, randomUUID());
  const mode = claims("workspace") ? "workspace" : "bypass";
  expect((await world.ok(command, session_id, `--permissions=${mode}`)).agent).toMatchObject({
    status: "idle",
    session_id,
    cwd,
  });
  expect(world.model.requests).toHaveLength(requests);
}

async function beginSession(world: World, provider: string, bare: string | undefined) {
  if (provider === "mock") return beginMockSession(world, WORD);
  if (bare) {
    const { stdout, stderr } = await world.sh(`${bare} ${WORD}`, { cwd: "project", input: "" });
    return /"(?:session_id|thread_id|sessionI[Dd])": ?"([^"]+)"/.exec(stdout)?.[1] ?? expect.unreachable(stderr);
  }
  // An agent that is known only by the protocol gets its session from a store that this one knows nothing of.
  const env = { ORCR_HOME: world.mkdir("../other") };
  world.write("../other/config.json", world.read("../.orcr/config.json"));
  return (await world.ok("agent ask --cwd project", WORD, { env })).agent.session_id;
}

async function carry({ setUp, claims }: Trial, world: World) {
  // A fork may keep only a pointer to its source's conversation.
  const [path, command] = claims("fork") ? ["b", "agent fork a --name b --key k"] : ["a", "agent resume a --key k"];
  const prompt = "@write note.txt hello\n@write ../outside.txt text";
  const first = await world.ok(command, prompt);
  expect(first).toMatchObject({
    continuity: claims("fork") ? "forked" : "verified",
    files_changed: expect.arrayContaining(["note.txt"]),
  });
  expect(world.exists("outside.txt")).toBe(first.agent.permissions === "bypass");
  await world.ok("agent export", path, ...(claims("fork") ? ["a"] : []), "--out", "../agents.json");

  const ci = await setUp();
  await ci.ok(
    "agent import --apply --cwd . --permissions workspace",
    ci.write("../agents.json", world.read("../agents.json")),
  );
  expect(ci.read("note.txt").trim()).toBe("hello");
  expect(await ci.ok(command, prompt)).toMatchObject({ replayed: true, text: first.text, usage: first.usage });
  expect(JSON.stringify((await ci.ok("agent logs", path)).messages)).toContain(WORD);
  expect(ci.model.requests).toEqual([]);

  const turn = await ci.ok("agent resume", path, "@write more.txt again\n@write ../outside.txt text\n@recall");
  expect(turn).toMatchObject({
    agent: { session_id: first.agent.session_id, cwd: ci.cwd },
    turn_number: 2,
    continuity: "verified",
    text: expect.stringMatching(new RegExp(`${WORD}.*note.txt`, "s")),
    files_changed: ["more.txt"],
  });
  if (claims("usage")) expect(turn.usage.input_tokens).toBe(first.usage.input_tokens);
  expect([world.exists("project/more.txt"), ci.exists("../outside.txt")]).toEqual([false, false]);
}
