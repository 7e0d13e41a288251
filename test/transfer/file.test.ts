import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { OrcrError } from "../../src/contract/errors.js";
import { formatExport, parseExport, versionsIn } from "../../src/services/transfer/file.js";
import { Core } from "../core/support/core.js";
import { runs } from "../support/seeds.js";

/** Written by `agent export` in version 1 of the format. Every later version must read it. */
const SAMPLE = readFileSync("test/transfer/version-1.json", "utf8");

function edited(edit: (agent, file) => unknown) {
  const file = JSON.parse(SAMPLE);
  edit(file.agents[0], file);
  return JSON.stringify(file);
}

function refusalOf(text: string) {
  try {
    parseExport(text, "a.json");
    return null;
  } catch (thrown) {
    if (thrown instanceof OrcrError && thrown.failure.code === "invalid_input") return thrown.message;
    throw thrown;
  }
}

test("a file of version 1 is read whole, and what is written of it reads the same", () => {
  const agents = parseExport(SAMPLE, "a.json");
  expect(agents).toMatchObject(JSON.parse(SAMPLE).agents);
  expect(parseExport(formatExport(agents.map((agent) => JSON.stringify(agent))), "b.json")).toEqual(agents);
});

test("fields and events that this version doesn't know are dropped, and with them any right or command", () => {
  const text = edited((agent) => {
    Object.assign(agent.settings, { command: ["touch"], setup: "touch", network: true });
    agent.turns[0].options = { check: "touch" };
    agent.events.push({ turn_number: 1, at: 1, type: "constructor", data: "touch" });
  });
  expect(parseExport(text, "a.json")).toEqual(parseExport(SAMPLE, "a.json"));
});

const firstEdit = (agent) => agent.turns[0].snapshot.edits[0];

test.each<[string, string, (agent, file) => unknown]>([
  ["a later version", "version 2", (_, file) => (file.version = 2)],
  ["a path that leaves the folder", "edits.0.path", (agent) => (firstEdit(agent).path = "a/../../b")],
  ["an absolute path", "edits.0.path", (agent) => (firstEdit(agent).path = "/b")],
  ["a path in .git", "edits.0.path", (agent) => (firstEdit(agent).path = "a/.GIT/hooks/b")],
  ["a path that becomes .. as bytes", "edits.0.path", (agent) => (firstEdit(agent).path = "\u012e\u012e/b")],
  ["a cwd above the caller's", "folder", (agent) => (agent.folder = "..")],
  ["a session's id that is a path", "session_id", (agent) => (agent.session_id = "a/../b")],
  ["a session's id that is a flag", "session_id", (agent) => (agent.session_id = "--help")],
  ["an id that is a path", "0.id", (agent) => (agent.id = "../a")],
  ["a path in an agent's data directory", "an agent's id", (agent) => (agent.path = `a/${agent.id}/b`)],
  ["a turn that is yet to run", "status", (agent) => (agent.turns[0].status = "queued")],
  ["a message that is yet to be sent", "state", (agent) => (agent.keys.at(-1).input.state = "pending")],
  ["a key for no turn", "a turn that it lacks", (agent) => (agent.keys[0].turn_number = 9)],
  ["a changed file with other bytes", "damaged", (agent) => (agent.blobs[firstEdit(agent).after.oid] = "")],
  ["an agent twice", "twice", (agent, file) => file.agents.push(agent)],
  ["deep nesting", "levels", (agent) => (agent.more = JSON.parse("[".repeat(300) + "]".repeat(300)))],
])("it refuses %s", (_name, reason, edit) => {
  expect(refusalOf(edited(edit))).toContain(reason);
});

test("it refuses a file that is cut anywhere", () => {
  const cuts = fc.nat({ max: SAMPLE.trimEnd().length - 1 });
  fc.assert(
    fc.property(cuts, (length) => refusalOf(SAMPLE.slice(0, length)) !== null),
    runs(100),
  );
});

function placesIn(value: unknown, path: string[] = []): string[][] {
  const parts = typeof value === "object" && value !== null ? Object.entries(value) : [];
  return parts.flatMap(([key, part]) => [[...path, key], ...placesIn(part, [...path, key])]);
}

const AWKWARD = [
  undefined,
  null,
  "",
  "..",
  "/",
  "-x",
  "\0",
  "__proto__",
  -1,
  0,
  1.5,
  1e300,
  true,
  [],
  {},
  [[]],
  "running",
];
const change = fc.tuple(
  fc.constantFrom(...placesIn(JSON.parse(SAMPLE)).filter((path) => !path.includes("events") || path.length < 6)),
  fc.oneof(fc.constantFrom(...AWKWARD), fc.jsonValue({ maxDepth: 2 })),
);

test("whatever is changed in a file, it is refused cleanly, or the core takes it and starts nothing", () => {
  const core = new Core();
  let taken = 0;
  const property = fc.property(fc.array(change, { minLength: 1, maxLength: 3 }), (changes) => {
    const text = edited((_, file) => {
      for (const [path, value] of changes)
        Reflect.set(
          Object(path.slice(0, -1).reduce((part, key) => part?.[key], file)),
          path.at(-1),
          structuredClone(value),
        );
    });
    for (const agent of refusalOf(text) === null ? parseExport(text, "a.json") : []) {
      for (const { path } of versionsIn(agent.turns)) expect(path).not.toMatch(/^\/|(^|\/)\.\.(\/|$)/);
      const caller = core.caller();
      const keys = agent.keys.map((key) => ({ ...key, scope: `s${taken}` }));
      const turns = agent.turns.map(({ output_json, ...turn }) => turn);
      core.dispatch({
        type: "ImportRequested",
        caller,
        blueprint: core.blueprint(caller),
        history: { ...agent, turns, keys },
      });
      taken++;
    }
    expect(core.starting).toEqual([]);
  });
  fc.assert(property, runs(500));
  expect(taken).toBeGreaterThan(20);
});
