import { z } from "zod/v3";
import { type Agent, agentSchema } from "../../contract/agent.js";
import { resultKind } from "../../contract/envelope.js";
import { transcriptMessageSchema } from "../../contract/transcript.js";
import { redactorOf } from "../../core/secrets/redaction.js";
import { readConversation } from "../../services/logs/conversation.js";
import { lastResponse } from "../../services/logs/transcripts.js";
import { currentAgentView } from "../../services/views/agents.js";
import { resolveVisible, turnsUnknown } from "../../services/views/targets.js";
import { cutShort } from "../../services/waits/await-turns.js";
import { count, followWait, target, toggle } from "../shared/inputs.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

const transcriptResult = resultKind("transcript", () =>
  z.object({
    agent: agentSchema,
    path: z.string().nullable().describe("The provider's file, if it keeps one."),
    messages: z.array(transcriptMessageSchema).describe("Oldest first."),
    omitted: z
      .number()
      .int()
      .nullable()
      .describe("How many earlier messages are left out. Null with --last-response or --screen."),
    text: z.string().nullable().describe("With --last-response: the final answer. With --screen: the screen."),
  }),
);

export default defineVerb({
  summary: "Read an agent's conversation from the provider's own transcript.",
  details: "The result holds the newest messages, up to about 32 MB of them. `--stream` prints every one.",
  examples: [
    ["Read the end of a conversation", "orcr agent logs review/auth --tail 5"],
    ["Get the last answer", "orcr agent logs review/auth --last-response | jq -r .result.text"],
  ],
  input: {
    target,
    tail: count.optional().describe("Only the last N messages."),
    lastResponse: toggle.describe("Only the newest final answer, once the transcript has caught up with it."),
    follow: toggle.describe("Stream the messages until the turn settles or blocks."),
    screen: toggle.describe("Instead, the text that its pane shows now."),
    wait: followWait,
  },
  positionals: ["target"],
  exclusive: [
    ["screen", "lastResponse", "follow"],
    ["screen", "lastResponse", "tail"],
  ],
  needs: { wait: "follow" },
  results: [transcriptResult],
  errors: [
    ...TARGET_ERRORS,
    "transcript_unavailable",
    "unsupported",
    "timeout",
    "invalid_state",
    "integration_missing",
    "host_unavailable",
    "protocol_mismatch",
  ],
  streams: true,
  async run(input, context) {
    const call = await context.connect();
    const agent = await resolveVisible(call, input.target);
    const view = (): Agent => ("view" in agent ? agent.view : currentAgentView(call.runtime, agent.id));
    if (input.screen) {
      const { readScreen } = await import("../../services/attach/pane.js");
      const screen = "view" in agent ? await agent.read() : await readScreen(call, agent);
      const text = redactorOf(call.runtime.home, view().id, call.env).screen(screen);
      return { result: { agent: view(), path: null, messages: [], omitted: null, text: text.trimEnd() } };
    }
    if (input.lastResponse) {
      if ("view" in agent) throw turnsUnknown(agent.view);
      const { path, message } = await lastResponse(call, agent);
      return { result: { agent: view(), path, messages: [message], omitted: null, text: message.text } };
    }
    const waitMs = input.wait ?? null;
    const { end, ...conversation } = await readConversation(call, agent, { ...input, waitMs });
    return {
      result: { agent: view(), ...conversation, text: null },
      error: cutShort(call, end, waitMs, `orcr agent logs ${view().ref} --follow`),
    };
  },
});
