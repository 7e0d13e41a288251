import { expect, test } from "vitest";
import { LIMITS } from "../../../src/contract/limits.js";
import type { TurnEvent } from "../../../src/core/attempts/record.js";
import { Core } from "../support/core.js";
import { logged, working } from "../support/examples.js";

const message = (text: string) => ({ type: "message", text }) as const;

/** Makes the log refuse every entry of that type. */
function refuse({ store }: Core, type: string) {
  store.db.run(
    `CREATE TRIGGER refuse BEFORE INSERT ON events WHEN new.type = '${type}' BEGIN SELECT raise(ABORT, 'no'); END`,
  );
}

test("messages, tool calls and notices are logged in order", () => {
  const core = new Core();
  const a = working(core).report(
    message("Let me look."),
    { type: "tool_call", id: "1", name: "shell", input: { command: "ls" } },
    { type: "tool_result", id: "1", isError: true, output: "No such file" },
    { type: "notice", message: "Retrying." },
  );
  expect(core.store.events.latestOf(a.id, 4)).toMatchObject([
    { turn_number: 1, type: "message", data: { text: "Let me look." } },
    { type: "tool_call", data: { id: "1", name: "shell", input: { command: "ls" } } },
    { type: "tool_result", data: { id: "1", is_error: true, output: "No such file" } },
    { type: "notice", data: { message: "Retrying." } },
  ]);
});

test("the agent's activity follows them", () => {
  const core = new Core();
  const a = working(core);
  const after = (event: TurnEvent) => core.agent(a.report(event)).activity;
  expect(after({ type: "tool_call", id: "1", name: "shell", input: {} })).toEqual({ kind: "tool", detail: "shell" });
  expect(after({ type: "tool_result", id: "1", isError: false, output: "" }).kind).toBe("thinking");
  expect(after({ type: "activity", activity: "writing" }).kind).toBe("writing");
});

test("while background commands are awaited the turn runs, and has the answer so far", () => {
  const core = new Core();
  const a = working(core).report({ type: "awaiting", commands: ["make", "npm test"], text: "so far", fresh: true });
  expect(core.turn(a)).toMatchObject({ status: "running", text: "so far" });
  expect(core.agent(a).activity).toEqual({ kind: "waiting_for_background", detail: "make, npm test" });
  a.report({ type: "awaiting", commands: [], text: "so far", fresh: false });
  expect([core.turn(a).text, core.agent(a).activity.kind]).toEqual([null, "thinking"]);
});

test("each changed file is listed once, relative to the cwd if it is within that", () => {
  const core = new Core();
  const paths = ["/work/src/a.ts", "/workshop/b.ts", "/work/src/a.ts"];
  const a = working(core).report(...paths.map((path) => ({ type: "file_changed", path })));
  expect(core.turn(a).files_changed).toEqual(["src/a.ts", "/workshop/b.ts"]);
});

test("a denied call is listed and logged, and the turn goes on", () => {
  const core = new Core();
  const denied = [{ tool: "edit", input: { path: "/etc/hosts" } }];
  const a = working(core).report({ type: "denied", ...denied[0] });
  expect(core.turn(a)).toMatchObject({ status: "running", denied });
  expect(logged(core, a, "denied")).toEqual(denied);
});

test("the turn has the model that answered, and the agent its provider's memo", () => {
  const core = new Core();
  const a = working(core).report({ type: "model", model: "fallback" }, { type: "memo", memo: { thread: 7 } });
  expect([core.turn(a).model, core.agent(a).memo]).toEqual(["fallback", { thread: 7 }]);
});

test("a long text is clipped in an event, but never as the answer", () => {
  const core = new Core();
  const text = "x".repeat(50_000);
  const a = working(core).report(message(text)).complete(text);
  expect(logged(core, a, "message")[0].text.length).toBeLessThan(2100);
  expect(core.turn(a).text).toBe(text);
});

test("past an attempt's limit of events one notice says so, and the rest is still counted", () => {
  const core = new Core();
  const a = working(core);
  a.progress.logged = LIMITS.events_per_attempt - 1;
  a.report(message("last"), message("over"), message("far over")).use({ output_tokens: 5 });
  expect(logged(core, a, "message")).toEqual([{ text: "last" }]);
  expect(logged(core, a, "notice")).toEqual([{ message: expect.stringContaining("Too many events") }]);
  expect(core.turn(a).usage.output_tokens).toBe(5);
});

test("a notice stands in for a tool call that can't be recorded, and its neighbours are kept", () => {
  const core = new Core();
  const a = working(core);
  refuse(core, "tool_call");
  a.report(message("before"), { type: "tool_call", id: "1", name: "shell", input: {} }, message("after"));
  expect(core.store.events.latestOf(a.id, 3).map(({ type }) => type)).toEqual(["message", "notice", "message"]);
  expect([core.turn(a).status, core.agent(a).activity]).toEqual(["running", null]);
});

test("any other event that can't be recorded fails the turn, and its neighbours are kept", () => {
  const core = new Core();
  refuse(core, "denied");
  const a = working(core).report(message("before"), { type: "denied", tool: "edit", input: {} }, message("after"));
  expect([core.turn(a).status, logged(core, a, "message").length]).toEqual(["failed", 2]);
});

test("a turn's row doesn't grow with its reports, which its agent shows at once and the row has at its end", () => {
  const core = new Core();
  const denied = [{ tool: "edit", input: { path: "/etc/hosts" } }];
  const a = working(core).report({ type: "file_changed", path: "/work/a" }, { type: "denied", ...denied[0] });
  const { id, agent_id } = core.turn(a);
  expect(core.store.turns.get(id)).toMatchObject({ files_changed: [], denied: [] });
  expect(core.store.turns.summariesOf(agent_id)).toMatchObject([{ files_changed: ["a"] }]);
  expect(core.store.turns.allOf(agent_id)).toMatchObject([{ files_changed: ["a"], denied }]);
  const readBefore = core.store.turns.get(id);
  core.kill(a);
  expect(core.store.turns.get(id)).toMatchObject({ files_changed: ["a"], denied });
  expect(core.store.turns.withEntries(readBefore)).toMatchObject({ files_changed: ["a"], denied });
  expect(core.store.db.all("SELECT * FROM turn_entries")).toEqual([]);
});

test("a turn that 0.1.0 has ended gets its waiting entries when its runner leaves", () => {
  const core = new Core();
  const denied = [{ tool: "edit", input: { path: "/etc/hosts" } }];
  const a = working(core);
  const { id } = core.turn(a);
  core.kill(a);
  core.store.turns.addEntry(core.store.turns.get(id), "denied", denied[0]);
  a.exit();
  expect(core.store.turns.get(id).denied).toEqual(denied);
});
