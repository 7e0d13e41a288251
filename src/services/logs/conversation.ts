import { z } from "zod/v3";
import { type Agent, agentSchema } from "../../contract/agent.js";
import { type ReportOf, resultKind, VERSION } from "../../contract/envelope.js";
import { type TranscriptLine, type TranscriptMessage, transcriptMessageSchema } from "../../contract/transcript.js";
import { redactorOf } from "../../core/secrets/redaction.js";
import { currentAgentView } from "../../core/views/agents.js";
import type { Transcript } from "../../providers/shared/provider.js";
import type { Call } from "../runtime/call.js";
import { resolveVisible, turnsUnknown } from "../targets/agents.js";
import { cutShort } from "../waits/report.js";
import type { WaitEnd } from "../waits/until.js";
import { followTranscript, lastResponse, openTranscript, openUnmanagedTranscript } from "./transcripts.js";

const MAX_CHARS = 32 * 2 ** 20;

export const transcriptResult = resultKind("transcript", () => ({
  agent: agentSchema,
  path: z.string().nullable().describe("The provider's file, if it keeps one."),
  messages: z.array(transcriptMessageSchema).describe("Oldest first."),
  omitted: z
    .number()
    .int()
    .nullable()
    .describe("How many earlier messages are left out. Null with --last-response or --screen."),
  text: z.string().nullable().describe("With --last-response: the final answer. With --screen: the screen."),
}));

interface LogsQuery {
  target: string;
  tail?: number;
  lastResponse?: boolean;
  follow?: boolean;
  screen?: boolean;
  wait?: number;
}

/** Reads an agent's conversation, or just its last answer or its pane's screen. */
export async function readLogs(call: Call, query: LogsQuery): ReportOf<typeof transcriptResult> {
  const { tail, follow, wait: waitMs = null } = query;
  const agent = await resolveVisible(call, query.target);
  const view = (): Agent => ("view" in agent ? agent.view : currentAgentView(call.runtime, agent.id));
  if (query.screen) {
    const screen = await ("view" in agent ? agent.read() : (await import("../panes/host.js")).readScreen(call, agent));
    const text = redactorOf(call.runtime.store, view().id, call.env).screen(screen);
    return { result: { agent: view(), path: null, messages: [], omitted: null, text: text.trimEnd() } };
  }
  if (query.lastResponse) {
    if ("view" in agent) throw turnsUnknown(agent.view);
    const { path, message } = await lastResponse(call, agent);
    return { result: { agent: view(), path, messages: [message], omitted: null, text: message.text } };
  }
  let path: string | null = null;
  const kept = new TranscriptTail(tail);
  const emit = (message: TranscriptMessage): void =>
    call.emit?.({ v: VERSION, kind: "transcript_message", message } satisfies TranscriptLine);
  // With --tail, streaming starts only when the existing messages have been read, and the last N are known.
  let live = tail === undefined;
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
  let end: WaitEnd = "done";
  if ("view" in agent) {
    if (follow) throw turnsUnknown(agent.view);
    await readOn(await openUnmanagedTranscript(call, agent));
  } else if (follow) end = await followTranscript(call, agent, waitMs, readOn);
  else await readOn(await openTranscript(call, agent));
  const [messages, omitted] = [kept.messages(), kept.omitted];
  if (omitted > 0 && messages.length !== tail && !call.emit)
    call.warn(`The first ${omitted} messages are left out for their size. --stream prints them all.`);
  return {
    result: { agent: view(), path, messages, omitted, text: null },
    error: cutShort(call, end, waitMs, `orcr agent logs ${view().ref} --follow`),
  };
}

/** The newest messages of a transcript, in memory that doesn't grow with it. The last one is kept, however long. */
class TranscriptTail {
  /** How many were dropped, which is also the index of the oldest that is kept. */
  omitted = 0;
  private readonly kept = new Map<number, { message: TranscriptMessage; chars: number }>();
  private chars = 0;

  constructor(private readonly most = Number.POSITIVE_INFINITY) {}

  add(message: TranscriptMessage): void {
    const chars = message.text.length + JSON.stringify({ ...message, text: "" }).length;
    this.kept.set(this.omitted + this.kept.size, { message, chars });
    this.chars += chars;
    while (this.kept.size > this.most || (this.chars > MAX_CHARS && this.kept.size > 1)) {
      this.chars -= this.kept.get(this.omitted)?.chars ?? 0;
      this.kept.delete(this.omitted++);
    }
  }

  messages(): TranscriptMessage[] {
    return [...this.kept.values()].map(({ message }) => message);
  }
}
