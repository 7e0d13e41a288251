import { z } from "zod/v3";
import { cutShort } from "../../agents/await-turns.js";
import { resolveTarget } from "../../agents/targets.js";
import { Tail } from "../../agents/transcript-tail.js";
import { followTranscript, lastResponse, openTranscript } from "../../agents/transcripts.js";
import { currentAgentView } from "../../agents/views.js";
import { agentSchema } from "../../contract/agent.js";
import { resultKind, VERSION } from "../../contract/envelope.js";
import { OrcrError } from "../../contract/errors.js";
import { type TranscriptLine, type TranscriptMessage, transcriptMessageSchema } from "../../contract/transcript.js";
import type { Transcript } from "../../providers/provider.js";
import { count, target, toggle, wait } from "../shared/inputs.js";
import { TARGET_ERRORS } from "../shared/turn-input.js";
import { defineVerb } from "../shared/verb.js";

const transcriptResult = resultKind("transcript", () =>
  z.object({
    agent: agentSchema,
    path: z.string().nullable().describe("The provider's file, if it keeps one."),
    messages: z.array(transcriptMessageSchema).describe("Oldest first."),
    omitted: z.number().int().nullable().describe("How many earlier messages are left out. Null with --last-response."),
    text: z.string().nullable().describe("With --last-response: the final answer."),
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
    wait,
  },
  positionals: ["target"],
  results: [transcriptResult],
  errors: [...TARGET_ERRORS, "transcript_unavailable", "unsupported", "timeout"],
  streams: true,
  async run(input, context) {
    if (input.lastResponse && (input.follow || input.tail)) {
      throw new OrcrError("usage", "--last-response goes with neither --follow nor --tail.", { hint: "Pick one." });
    }
    const call = await context.connect();
    const agent = resolveTarget(call, input.target);
    if (input.lastResponse) {
      const { path, message } = await lastResponse(call, agent);
      return {
        result: {
          agent: currentAgentView(call.runtime, agent.id),
          path,
          messages: [message],
          omitted: null,
          text: message.text,
        },
      };
    }
    let path: string | null = null;
    const kept = new Tail(input.tail);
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
    const end = input.follow ? await followTranscript(call, agent, waitMs, readOn) : "done";
    if (!input.follow) await readOn(await openTranscript(call, agent));
    const [messages, omitted] = [kept.messages(), kept.omitted];
    if (omitted > 0 && messages.length !== input.tail && !call.emit)
      call.warn(`The first ${omitted} messages are left out for their size. --stream prints them all.`);
    return {
      result: { agent: currentAgentView(call.runtime, agent.id), path, messages, omitted, text: null },
      error: cutShort(call, end, waitMs, `orcr agent logs /${agent.path} --follow`),
    };
  },
});
