import { z } from "zod/v3";
import { TranscriptTail } from "../../agents/logs/transcript-tail.js";
import {
  followTranscript,
  lastResponse,
  openTranscript,
  openUnmanagedTranscript,
} from "../../agents/logs/transcripts.js";
import { resolveVisible, turnsUnknown } from "../../agents/targets.js";
import { currentAgentView } from "../../agents/views.js";
import { cutShort } from "../../agents/waits/await-turns.js";
import type { WaitEnd } from "../../agents/waits/until.js";
import { type Agent, agentSchema } from "../../contract/agent.js";
import { resultKind, VERSION } from "../../contract/envelope.js";
import { type TranscriptLine, type TranscriptMessage, transcriptMessageSchema } from "../../contract/transcript.js";
import type { Transcript } from "../../providers/provider.js";
import { count, followWait, target, toggle } from "../shared/inputs.js";
import { TARGET_ERRORS } from "../shared/turn-input.js";
import { defineVerb } from "../shared/verb.js";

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
      const { readScreen } = await import("../../agents/attach/pane.js");
      const text = "view" in agent ? await agent.read() : await readScreen(call, agent);
      return { result: { agent: view(), path: null, messages: [], omitted: null, text: text.trimEnd() } };
    }
    if (input.lastResponse) {
      if ("view" in agent) throw turnsUnknown(agent.view);
      const { path, message } = await lastResponse(call, agent);
      return { result: { agent: view(), path, messages: [message], omitted: null, text: message.text } };
    }
    let path: string | null = null;
    const kept = new TranscriptTail(input.tail);
    const emit = (message: TranscriptMessage): void =>
      call.emit?.({ v: VERSION, kind: "transcript_message", message } satisfies TranscriptLine);
    // Where the tail of what is already there begins is known only at its end.
    let live = input.tail === undefined;
    const readOn = async (transcript: Transcript): Promise<void> => {
      for await (const message of transcript.read()) {
        call.signal.throwIfAborted();
        kept.add(message);
        if (live) emit(message);
      }
      if (!live) kept.messages().forEach(emit);
      live = true;
      path = transcript.path;
    };
    const waitMs = input.wait ?? null;
    let end: WaitEnd = "done";
    if ("view" in agent) {
      if (input.follow) throw turnsUnknown(agent.view);
      await readOn(await openUnmanagedTranscript(call, agent));
    } else if (input.follow) end = await followTranscript(call, agent, waitMs, readOn);
    else await readOn(await openTranscript(call, agent));
    const [messages, omitted] = [kept.messages(), kept.omitted];
    if (omitted > 0 && messages.length !== input.tail && !call.emit)
      call.warn(`The first ${omitted} messages are left out for their size. --stream prints them all.`);
    return {
      result: { agent: view(), path, messages, omitted, text: null },
      error: cutShort(call, end, waitMs, `orcr agent logs ${view().ref} --follow`),
    };
  },
});
