import { Readable } from "node:stream";
import { clip } from "../../contract/clip.js";
import { messageOf, OrcrError, systemCode, toFailure } from "../../contract/errors.js";
import { type TranscriptMessage, transcriptMessage } from "../../contract/transcript.js";
import { newestReached } from "../../core/keys/replay.js";
import { loadsProject, refuseUnderScript } from "../../core/rights/rights.js";
import { requireCapability } from "../../core/rights/support.js";
import { agentEnvironment } from "../../core/secrets/provider-variables.js";
import { redactorOf } from "../../core/secrets/redaction.js";
import type { Environment } from "../../os/environment.js";
import { redactionWarning } from "../../os/secrets/redactor.js";
import { backOff } from "../../os/time.js";
import { getProvider, installedCommand, keptCommand } from "../../providers/registry.js";
import type { Transcript, TranscriptSource } from "../../providers/shared/provider.js";
import { withoutCallerMarks } from "../../sessions/environment.js";
import type { AgentRow } from "../../store/agents.js";
import type { TurnRow } from "../../store/turns.js";
import type { Call } from "../runtime/call.js";
import type { Runtime } from "../runtime/runtime.js";
import type { Unmanaged } from "../targets/unmanaged.js";
import { until, type WaitEnd } from "../waits/until.js";
import { borrowWorktree } from "../worktrees/use.js";

/** A provider's writes to its transcript wake no waiter, so the file is polled, at growing intervals. */
const FIRST_POLL_MS = 10;
const SLOWEST_POLL_MS = 500;

/** Where the agent's provider finds its session, for a caller with this environment. */
export function sourceOf(runtime: Runtime, agent: AgentRow, env: Environment): TranscriptSource {
  const { home, config, store } = runtime;
  if (agent.session_id === null) throw unavailable(agent, "has not taken a prompt, so it has no transcript");
  return {
    command: keptCommand(agent.provider, agent.settings.command, config, env),
    cwd: agent.settings.cwd,
    env: agentEnvironment(runtime, agent, withoutCallerMarks(env)),
    sessionId: agent.session_id,
    // A conversation that was forked or adopted is older than its agent.
    startedAt: store.turns.firstContinuityOf(agent.id) === "new" ? agent.created_at : 0,
    dataDir: home.dataDir({ ...agent, id: agent.successor_id ?? agent.id }),
    loadsProject: loadsProject(agent.settings),
  };
}

export async function openTranscript(call: Call, agent: AgentRow): Promise<Transcript> {
  const { runtime, env } = call;
  requireCapability(runtime, agent, "transcript", "reading its transcript");
  const transcript = await openAt(call, agent, sourceOf(runtime, agent, env));
  if (transcript.path !== null) return transcript;
  // With no file, it is the provider that replays the conversation.
  return {
    path: null,
    async *read() {
      yield* await borrowWorktree(runtime, agent, env, () => Readable.from(transcript.read()).toArray());
    },
  };
}

/** Where its provider keeps sessions is not known, so it is looked for where the caller's would be. */
export async function openUnmanagedTranscript(call: Call, { view }: Unmanaged): Promise<Transcript> {
  const { runtime, env } = call;
  const { config, home } = runtime;
  if (view.session_id === null) {
    throw new OrcrError("transcript_unavailable", `${view.host} doesn't know the session of ${view.path}.`, {
      hint: `Read its screen with \`orcr agent logs ${view.ref} --screen\`. \`orcr status\` shows if an integration is missing.`,
    });
  }
  return openAt(call, view, {
    command: installedCommand(getProvider(view.provider, config), config, env),
    cwd: view.cwd ?? home.root,
    env: withoutCallerMarks(env),
    sessionId: view.session_id,
    startedAt: 0,
    dataDir: home.dataDir(view),
    loadsProject: false,
  });
}

async function openAt(
  { runtime, env, warn, caller }: Call,
  agent: Pick<AgentRow, "id" | "path" | "provider">,
  source: TranscriptSource,
): Promise<Transcript> {
  // The provider's files can be deleted, or closed to this user, at any moment.
  const rethrow = (thrown: unknown): never => {
    const unreadable = systemCode(thrown) !== undefined || thrown instanceof RangeError;
    throw unreadable ? unavailable(agent, `has a transcript that can't be read: ${messageOf(thrown)}`) : thrown;
  };
  const provider = getProvider(agent.provider, runtime.config);
  const transcript = await provider.openTranscript(source).catch(rethrow);
  if (transcript.path === null)
    refuseUnderScript(caller, `have ${agent.provider} replay the conversation of ${agent.path}`);
  return {
    path: transcript.path,
    async *read() {
      const redactor = redactorOf(runtime.store, agent.id, env);
      try {
        for await (const whole of transcript.read()) {
          // Clipping first could leave half a secret.
          const message = redactor.redact(whole);
          yield message.role === "tool" ? { ...message, text: clip(message.text) } : message;
        }
        if (redactor.found.size > 0) warn(redactionWarning(redactor.names));
      } catch (thrown) {
        rethrow(thrown);
      }
    },
  };
}

/** The final answer of the agent's newest turn that gave one, once the transcript has caught up with it. */
export async function lastResponse(
  call: Call,
  agent: AgentRow,
): Promise<{ path: string | null; message: TranscriptMessage }> {
  const { store, config } = call.runtime;
  const newest = newestReached(store, call.caller, agent.id);
  let turn = newest;
  while (turn && turn.status !== "completed" && turn.semantic_outcome !== "rejected")
    turn = store.turns.numbered(agent.id, turn.number - 1);
  if (!newest || !turn) throw unavailable(agent, "has not answered yet");
  // The caller may have secrets that the agent had not, and the transcript is read without those.
  const answer = redactorOf(call.runtime.store, agent.id, call.env).redact(turn.text ?? "");
  const endsAnswer = lastMessageTest(turn, answer);
  if (newest !== turn)
    call.warn(`This is the answer of turn ${turn.number}. Turn ${newest.number} is ${newest.status}.`);
  const giveUpAt = performance.now() + config.transcript_freshness_timeout_ms;
  let transcript: Transcript | undefined;
  const speaker = store.agents.predecessorsOf(agent.id).find(({ ended_at }) => (ended_at ?? 0) > (turn.ended_at ?? 0));
  const pause = backOff(FIRST_POLL_MS, SLOWEST_POLL_MS);
  for (;;) {
    transcript ??= await openIfThere(call, speaker ?? agent, store.attempts.openOf(agent.id) !== null);
    if (transcript) {
      // A provider records no message for an answer without words.
      let message = turn.text?.trim() ? undefined : transcriptMessage("assistant", {});
      for await (const candidate of transcript.read()) {
        if (endsAnswer(candidate)) message = { ...candidate, text: answer };
      }
      if (message) return { path: transcript.path, message };
    }
    const left = giveUpAt - performance.now();
    if (left <= 0) throw unavailable(agent, `has a transcript that has not caught up with turn ${turn.number}`);
    await until(call.runtime, () => false, { waitMs: Math.min(pause(), left), signal: call.signal });
    call.signal.throwIfAborted();
  }
}

/** Passes on each new message until the agent has no turn under way and its processes have written their last. */
export async function followTranscript(
  call: Call,
  { id }: AgentRow,
  waitMs: number | null,
  onMessages: (transcript: Transcript) => Promise<void>,
): Promise<WaitEnd> {
  const { runtime, signal } = call;
  const { store } = runtime;
  const isQuiet = (): boolean => {
    const status = store.turns.openOf(id)?.status;
    return status === "blocked" || (status === undefined && !store.attempts.openOf(id));
  };
  const giveUpAt = performance.now() + (waitMs ?? Number.POSITIVE_INFINITY);
  let transcript: Transcript | undefined;
  let session: string | null = null;
  for (;;) {
    const quiet = isQuiet();
    const agent = store.agents.get(id);
    // After a fallback the conversation goes on in another session.
    if (agent.session_id !== session) [transcript, session] = [undefined, agent.session_id];
    const cursor = store.events.lastCursor();
    const left = giveUpAt - performance.now();
    transcript ??= await openIfThere(call, agent, !quiet);
    // A replay costs a start of the provider, and would cut short a message that is still being written.
    if (transcript && (transcript.path !== null || quiet || left <= 0)) await onMessages(transcript);
    if (quiet || signal.aborted || left <= 0) return quiet ? "done" : signal.aborted ? "aborted" : "timeout";
    await until(runtime, () => isQuiet() || store.events.lastCursor() > cursor, {
      waitMs: Math.min(SLOWEST_POLL_MS, left),
      signal,
    });
  }
}

/** While the provider is at work, a missing transcript may only be late. */
function openIfThere(call: Call, agent: AgentRow, mayBeLate: boolean): Promise<Transcript | undefined> {
  return openTranscript(call, agent).catch((thrown: unknown) => {
    if (mayBeLate && toFailure(thrown).code === "transcript_unavailable") return undefined;
    throw thrown;
  });
}

/** Tells whether a message is the last of the turn's answer, which may span several. */
function lastMessageTest({ started_at }: TurnRow, answer: string): (message: TranscriptMessage) => boolean {
  // This caller may know a secret under another name.
  const unnamed = (text: string): string => text.trim().replace(/\[\w+\]/g, "[]");
  const whole = unnamed(answer);
  return ({ role, text, at }) => {
    const inTurn = at === null || Date.parse(at) >= (started_at ?? 0);
    return role === "assistant" && inTurn && text.trim() !== "" && whole.endsWith(unnamed(text));
  };
}

function unavailable({ path }: { path: string }, why: string): OrcrError {
  return new OrcrError("transcript_unavailable", `${path} ${why}.`, {
    hint: `\`orcr agent wait /${path}\` gives its turn, with the answer, from orcr's own store.`,
  });
}
