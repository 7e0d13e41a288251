import { OrcrError } from "../contract/errors.js";
import type { TranscriptMessage } from "../contract/transcript.js";
import type { Transcript } from "../providers/provider.js";
import { getProvider } from "../providers/registry.js";
import { withoutCallerMarks, withProviderHome } from "../sessions/environment.js";
import type { AgentRow } from "../store/agents.js";
import type { TurnRow } from "../store/turns.js";
import type { Call } from "./call.js";
import { requireCapability } from "./support.js";
import { until } from "./until.js";

/** A provider writes its files without ringing the bell, so they are looked at, less often as it goes on. */
const FIRST_LOOK_MS = 10;
const SLOWEST_LOOK_MS = 500;

export async function openTranscript({ runtime, env }: Call, agent: AgentRow): Promise<Transcript> {
  const { config, home } = runtime;
  requireCapability(config, agent, "transcript", "reading its transcript");
  if (agent.session_id === null) throw unavailable(agent, "has not taken a prompt, so it has no transcript");
  return getProvider(agent.provider, config).openTranscript({
    command: agent.settings.command,
    cwd: agent.settings.cwd,
    env: withProviderHome(withoutCallerMarks(env), agent),
    sessionId: agent.session_id,
    startedAt: agent.created_at,
    dataDir: home.dataDir(agent),
  });
}

/** The final answer of the agent's newest completed turn, once the transcript has caught up with it. */
export async function lastResponse(
  call: Call,
  agent: AgentRow,
): Promise<{ path: string | null; message: TranscriptMessage }> {
  const { store, config } = call.runtime;
  const turn = store.turns.allOf(agent.id).findLast(({ text }) => text !== null);
  if (!turn) throw unavailable(agent, "has not answered yet");
  const transcript = await openTranscript(call, agent);
  const giveUpAt = performance.now() + config.transcript_freshness_timeout_ms;
  for (let pause = FIRST_LOOK_MS; ; pause = Math.min(pause * 2, SLOWEST_LOOK_MS)) {
    let message: TranscriptMessage | undefined;
    for await (const candidate of transcript.read()) if (isAnswerOf(turn, candidate)) message = candidate;
    if (message) return { path: transcript.path, message };
    const left = giveUpAt - performance.now();
    if (left <= 0) throw unavailable(agent, `has a transcript that has not caught up with turn ${turn.number}`);
    await until(call.runtime, () => false, { waitMs: Math.min(pause, left), signal: call.signal });
    call.signal.throwIfAborted();
  }
}

/** Passes on each new message until the agent has no turn under way and its processes have written their last. */
export async function followTranscript(
  call: Call,
  { id }: AgentRow,
  waitMs: number | null,
  onMessages: (transcript: Transcript) => Promise<void>,
): Promise<"done" | "timeout" | "aborted"> {
  const { runtime, signal } = call;
  const { store } = runtime;
  const isQuiet = (): boolean => {
    const status = store.turns.openOf(id)?.status;
    return status === "blocked" || (status === undefined && !store.attempts.openOf(id));
  };
  const giveUpAt = performance.now() + (waitMs ?? Number.POSITIVE_INFINITY);
  let transcript: Transcript | undefined;
  for (;;) {
    const quiet = isQuiet();
    const cursor = store.events.lastCursor();
    // Until the turn is over, a missing transcript may only be late.
    transcript ??= await openTranscript(call, store.agents.get(id)).catch((thrown: unknown) => {
      if (quiet || !(thrown instanceof OrcrError) || thrown.failure.code !== "transcript_unavailable") throw thrown;
      return undefined;
    });
    if (transcript) await onMessages(transcript);
    const left = giveUpAt - performance.now();
    if (quiet || signal.aborted || left <= 0) return quiet ? "done" : signal.aborted ? "aborted" : "timeout";
    await until(runtime, () => isQuiet() || store.events.lastCursor() > cursor, {
      waitMs: Math.min(SLOWEST_LOOK_MS, left),
      signal,
    });
  }
}

function isAnswerOf(turn: TurnRow, { role, text, at }: TranscriptMessage): boolean {
  const inTurn = at === null || Date.parse(at) >= (turn.started_at ?? 0);
  return role === "assistant" && inTurn && text.trim() === turn.text?.trim();
}

function unavailable({ path }: AgentRow, why: string): OrcrError {
  return new OrcrError("transcript_unavailable", `${path} ${why}.`, {
    hint: `\`orcr agent wait /${path}\` gives its turn, with the answer, from orcr's own store.`,
  });
}
