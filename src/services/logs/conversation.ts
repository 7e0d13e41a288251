import { VERSION } from "../../contract/envelope.js";
import type { TranscriptLine, TranscriptMessage } from "../../contract/transcript.js";
import type { Transcript } from "../../providers/shared/provider.js";
import type { AgentRow } from "../../store/agents.js";
import type { Call } from "../runtime/call.js";
import { turnsUnknown } from "../views/targets.js";
import type { Sighting } from "../views/unmanaged.js";
import type { WaitEnd } from "../waits/until.js";
import { TranscriptTail } from "./transcript-tail.js";
import { followTranscript, openTranscript, openUnmanagedTranscript } from "./transcripts.js";

interface Reading {
  tail?: number;
  follow?: boolean;
  waitMs: number | null;
}

interface Conversation {
  path: string | null;
  messages: TranscriptMessage[];
  omitted: number;
  end: WaitEnd;
}

/** Streams an agent's messages to a caller that wants them, and gives the newest. */
export async function readConversation(
  call: Call,
  agent: AgentRow | Sighting,
  { tail, follow, waitMs }: Reading,
): Promise<Conversation> {
  let path: string | null = null;
  const kept = new TranscriptTail(tail);
  const emit = (message: TranscriptMessage): void =>
    call.emit?.({ v: VERSION, kind: "transcript_message", message } satisfies TranscriptLine);
  // Where the tail of what is already there begins is known only at its end.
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
  return { path, messages, omitted, end };
}
