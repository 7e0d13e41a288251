import type { ServerResponse } from "node:http";
import { expect, test } from "vitest";
import { type MessagesBody, trickle } from "../support/model/anthropic.js";
import { createWorld } from "../support/world.js";
import { runsOf, textsOf } from "./lines.js";

const TOKEN = "tok-7c1e5b9a44d2";

/** Streams a reply in one vendor's format. Unless it is `whole`, it is left unfinished. */
type Writer = (response: ServerResponse, body: unknown, pieces: AsyncIterable<string>, whole: boolean) => Promise<void>;

function sender(response: ServerResponse) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  return (event: object) => response.write(`data: ${JSON.stringify(event)}\n\n`);
}

const WRITERS: Record<string, Writer> = {
  claude: (response, body, pieces, whole) =>
    trickle(response, body as MessagesBody, "text", pieces, whole ? { stop_reason: "end_turn" } : undefined),
  async codex(response, _body, pieces, whole) {
    const send = sender(response);
    const item = (text: string) => ({
      type: "message",
      id: "m",
      role: "assistant",
      content: [{ type: "output_text", text }],
    });
    let text = "";
    send({ type: "response.output_item.added", item: { type: "reasoning", id: "t", summary: [] } });
    send({ type: "response.reasoning_summary_text.delta", item_id: "t", summary_index: 0, delta: "Hmm." });
    send({ type: "response.output_item.done", item: { type: "reasoning", id: "t", summary: [] } });
    send({ type: "response.output_item.added", item: item("") });
    for await (const delta of pieces) {
      send({ type: "response.output_text.delta", item_id: "m", delta });
      text += delta;
    }
    if (!whole) return;
    send({ type: "response.output_item.done", item: item(text) });
    send({ type: "response.completed", response: { id: "r" } });
  },
  async qwen(response, _body, pieces) {
    const send = sender(response);
    send({ choices: [{ index: 0, delta: { role: "assistant", reasoning_content: "Hmm." } }] });
    for await (const content of pieces) send({ choices: [{ index: 0, delta: { role: "assistant", content } }] });
    send({ choices: [{ index: 0, delta: {}, finish_reason: "stop" }] });
  },
};

test.each(Object.keys(WRITERS))("%s: a delta arrives while the model holds back the rest", async (provider) => {
  const world = await createWorld({ programs: [provider], env: { NPM_TOKEN: TOKEN } });
  const heard = (text: string) => expect.poll(() => textsOf(ask.lines()).join("")).toContain(text);
  async function* abandoned() {
    yield "A false beginning.";
    await heard("A false beginning.");
  }
  async function* answer() {
    yield `Use 😀 ${TOKEN.slice(0, 9)}`;
    await heard("Use 😀 ");
    yield `${TOKEN.slice(9)} here.`;
  }
  // Codex retries a broken stream, and says the message anew.
  const replies = provider === "codex" ? [abandoned, answer] : [answer];
  world.model.intercept = async ({ body }, response) => {
    const pieces = replies.shift();
    if (!pieces) return false;
    await WRITERS[provider](response, body, pieces(), pieces === answer);
    response.end();
    return true;
  };
  const ask = world.start(`agent ask -a ${provider} --permissions bypass --stream --deltas hello`);
  const { result, lines } = await ask.outcome();
  expect(result.text).toBe("Use 😀 [NPM_TOKEN] here.");
  const cut = provider === "codex" ? [["A false beginning.", "cut"]] : [];
  expect(runsOf(lines)).toEqual([...cut, [result.text, "message"]]);
});

const SUBAGENTS = {
  claude: { name: "Agent", input: { description: "help", prompt: "go" } },
  codex: { name: "collaboration.spawn_agent", input: { task_name: "child", message: "go", fork_turns: "none" } },
};

test.each(Object.keys(SUBAGENTS))("%s: what a subagent writes is no delta", async (provider) => {
  const world = await createWorld({ programs: [provider] });
  const { name, input } = SUBAGENTS[provider];
  let helped = false;
  world.model.intercept = async ({ body, prompts }, response) => {
    const isChild = !prompts.some((prompt) => prompt.includes("@tool"));
    if (!isChild && !helped) return false;
    helped = true;
    async function* said() {
      yield isChild ? "The helper's words." : "The answer.";
    }
    await WRITERS[provider](response, body, said(), true);
    response.end();
    return true;
  };
  const flags = `-a ${provider} --permissions bypass --stream --deltas`;
  const { result, lines } = await world.orcr(`agent ask ${flags}`, `@tool ${name} ${JSON.stringify(input)}`);
  expect([helped, result.text]).toEqual([true, "The answer."]);
  expect(runsOf(lines).filter(([text, ending]) => text.includes("helper") || ending !== "message")).toEqual([]);
});
