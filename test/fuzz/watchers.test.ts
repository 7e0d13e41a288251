import { readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { blockedSchema } from "../../src/contract/session.js";
import { sumUsage, usageSchema } from "../../src/contract/usage.js";
import { connect } from "../../src/os/sqlite.js";
import { endingOfApiError } from "../../src/providers/acp/endings.js";
import { watch as copilot } from "../../src/providers/copilot/watcher.js";
import { watch as gemini } from "../../src/providers/gemini/watcher.js";
import { watch as opencode } from "../../src/providers/opencode/watcher.js";
import { watch as qwen } from "../../src/providers/qwen/watcher.js";
import { throttled } from "../../src/providers/shared/endings.js";
import { damagedText, damagedValue, fuzz, jsonOf, scratch } from "./damage.js";
import { ID } from "./samples.js";

// What ACP agents report beside the protocol, which their watchers read.

function expectSound(ending) {
  if (ending.status === "blocked") blockedSchema.parse(ending.blocked);
  else expect(["agent_failed", "rate_limited", "unsupported"]).toContain(ending.failure.code);
}

const turnIn = (folder: string, version = "2.0.0") => ({
  ...{
    name: "own",
    folder,
    version,
    sessionId: ID,
    launch: { env: { HOME: folder, OPENCODE_DB: join(folder, "db") } },
  },
  ...{ message: { raw: false, images: [] }, delivered() {}, stop: expectSound },
  used: (tokens) => usageSchema.parse(sumUsage([{ ...tokens, cost_usd: null }])),
});

/** Gives the watcher an update, as its session does. */
function update(watcher, sessionUpdate: string, text: string, _meta?: object) {
  const given = { sessionUpdate, content: { type: "text", text }, _meta };
  watcher.onUpdate?.(given);
  const notice = watcher.noticeIn?.(given);
  if (notice?.limitWaitMs > 0) expectSound(throttled(notice.message, Date.now() + notice.limitWaitMs));
  return notice;
}

/** Ends the turn both ways, and gives the corrections. */
function finish(watcher, meta?: unknown) {
  watcher.poll?.();
  for (const status of [undefined, 429, 500])
    expectSound(endingOfApiError("own", watcher.explain?.({ message: "No.", status }) ?? { message: "No." }));
  const corrections = watcher.corrections({ model: "asked", pieces: ["Said"], meta });
  const { text = "", model = "", stopReason = "", ending } = corrections;
  for (const field of [text, model, stopReason]) expect(field).toBeTypeOf("string");
  if (ending) expectSound(ending);
  return corrections;
}

const parsed = (value: unknown) => JSON.parse(jsonOf(value));

test("whatever Gemini says of its retries, a reply that it then finishes stands", () => {
  const retry = damagedText(
    "[Retry 1/3] 429 Too Many Requests. Retrying in 59s",
    "[Retry 2/3] NO_FINISH_REASON. Retrying in 1s",
    `[Retry 3/3] Quota. Retrying in ${"9".repeat(20)}s`,
  );
  const meta = damagedValue(fc.constant({ quota: { model_usage: [{ model: "m" }] } }));
  return fuzz(fc.tuple(retry, meta), 100, ([text, meta]) => {
    const watcher = gemini(turnIn("/"));
    update(watcher, "agent_thought_chunk", text);
    finish(watcher, parsed(meta));
    expect(update(watcher, "agent_message_chunk", text)).toBeNull();
    update(watcher, "usage_update", "");
    expect(finish(watcher)).toEqual({ model: "asked" });
  });
});

test("whatever Copilot's events say, the model's words are not taken for a notice", () => {
  const events = Object.entries({
    "assistant.usage": { model: "m", finishReason: "length", inputTokens: 9, cacheReadTokens: 5, outputTokens: 2 },
    "session.info": { message: "Retrying...", infoType: "model" },
    "session.error": { message: "No.", errorType: "rate_limit", errorCode: "quota", statusCode: 429 },
  }).map(([type, data]) => ({ sessionId: ID, type, data }));
  const endings = new Set();
  return fuzz(damagedValue(fc.subarray(events)), 100, (given) => {
    const watcher = copilot(turnIn("/"));
    for (const event of parsed(given)) watcher.onNotification(event);
    expect(update(watcher, "agent_message_chunk", "Done")).toBeNull();
    endings.add(finish(watcher).ending?.status);
  }).then(() => expect(endings).toContain("blocked"));
});

test("whatever Qwen Code logs, each whole file is read once", async () => {
  const { root, write } = scratch();
  const messages = [{ content: [{ type: "text", text: "Do" }] }, { content: "Output token limit hit. Go on." }];
  const asked = { request: { model: "m", messages }, context: { promptId: `${ID}########1` } };
  const usage = { prompt_tokens: 9, completion_tokens: 2, prompt_tokens_details: { cached_tokens: 5 } };
  const log = [
    { ...asked, error: { message: "429 Slow down" } },
    { ...asked, response: { choices: [{ message: { content: "ne" }, finish_reason: "stop" }], usage } },
  ];
  const texts = new Set();
  await fuzz(damagedValue(fc.subarray(log)), 50, (entries) => {
    for (const [at, entry] of entries.entries()) write(`requests/${at}.json`, jsonOf(entry ?? null));
    write("requests/unfinished.json", '{"request":');
    texts.add(finish(qwen(turnIn(root))).text);
    expect(readdirSync(join(root, "requests"))).toEqual(["unfinished.json"]);
  });
  expect(texts).toContain("Done");
});

test("whatever opencode 2 says of a retry, its answer stands", () => {
  const retry = { nextRetryAt: "2100-01-01T00:00:00Z", error: { message: "Slow down", status: 429 } };
  const { root } = scratch();
  return fuzz(damagedValue(fc.constant(retry)), 100, (given) => {
    const watcher = opencode(turnIn(root));
    update(watcher, "session_info_update", "", { "opencode/retry": parsed(given) });
    expect(finish(watcher)).toEqual({ text: "Said" });
  });
});

test("whatever opencode 1 has in its database, its turn is read", async () => {
  const { root, write } = scratch();
  const database = connect(write("db", ""), {});
  database.exec(`PRAGMA synchronous = OFF;
    CREATE TABLE message (id, session_id, time_created, data); CREATE TABLE part (id, message_id, data);
    INSERT INTO message VALUES (1, '${ID}', 9e15, ''); INSERT INTO part VALUES (1, 1, '')`);
  const error = { data: { statusCode: 429, isRetryable: true } };
  const rows = {
    message: { role: "assistant", finish: "length", providerID: "p", modelID: "m", error },
    part: { type: "text", text: "Done" },
  };
  const texts = new Set();
  await fuzz(damagedValue(fc.constant(rows)), 40, (given) => {
    for (const table in rows) database.prepare(`UPDATE ${table} SET data = ?`).run(jsonOf(given[table]));
    texts.add(finish(opencode(turnIn(root, "1.0.0"))).text);
  }).finally(() => database.close());
  expect(texts).toContain("Done");
});
