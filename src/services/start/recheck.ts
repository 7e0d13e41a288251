import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { CALLER_VARIABLE } from "../../contract/variables.js";
import { type Key, lookUpKey } from "../../core/keys/keys.js";
import { hashOf } from "../../core/keys/terms.js";
import type { Order } from "../../core/requests/start.js";
import { explicitVariables, type SavedEnvironment } from "../../core/secrets/environment.js";
import { isDirectory } from "../../os/files.js";
import { stringifyExact } from "../../os/json/exact.js";
import { waitForLock } from "../../os/locks/lock.js";
import type { AgentRow } from "../../store/agents.js";
import type { TurnRow } from "../../store/turns.js";
import type { Call } from "../runtime/call.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { runCommand } from "../runtime/user-command.js";
import { borrowWorktree, setUpWorktree } from "../worktrees/use.js";
import type { TurnCall } from "./draft.js";
import { environmentsOf, requireSameFolders } from "./launch.js";

// A check looks at files, which may have changed since it passed. So a replay runs it again, in the caller's own
// process and before any transaction.

/** A call with a key and a check. */
interface Replay {
  key: Key;
  request: TurnCall;
  environment: SavedEnvironment;
}

/** Runs the checks of the completed turns again. Gives the failures, by key. */
export async function recheck(
  call: Call,
  replays: Replay[],
  concurrency: number | null,
): Promise<Map<Key, Order["miss"]>> {
  const { runtime } = call;
  const misses = new Map<Key, Order["miss"]>();
  const due = replays.filter((replay) => completedTurn(call, replay));
  const [first] = replays;
  if (!first || due.length === 0) return misses;
  refuseInSandbox(runtime);
  const stop = new AbortController();
  const signal = AbortSignal.any([call.signal, stop.signal]);
  setMaxListeners(0, signal);
  const { recheckMs } = first.request;
  // Node would fire a longer timer at once.
  const timer =
    recheckMs && setTimeout(() => stop.abort(outOfTime(recheckMs)), Math.min(recheckMs, 2 ** 31 - 1)).unref();
  // Callers with one key take turns: two runs of one test suite in one folder may well fail each other.
  using _lock = await waitForLock(runtime.home.lockFile(hashOf([first.key.scope, first.key.given])), signal);

  const queue = due.entries();
  const work = async (): Promise<void> => {
    for (const [index, replay] of queue) {
      signal.throwIfAborted();
      call.progress?.(`checking again: ${index + 1} of ${due.length}`);
      // Another caller may have had it redone meanwhile.
      const turn = completedTurn(call, replay);
      const reason = turn && (await checkAgain(call, turn, replay, signal));
      if (turn && reason) misses.set(replay.key, { turnId: turn.id, reason });
    }
  };
  const length = Math.min(concurrency ?? due.length, runtime.config.max_live);
  await Promise.all(Array.from({ length }, () => work().catch((thrown: unknown) => stop.abort(thrown))));
  clearTimeout(timer);
  signal.throwIfAborted();
  return misses;
}

function completedTurn({ runtime: { store } }: Call, { key }: Replay): TurnRow | null {
  const turn = store.turns.find(lookUpKey(store, key)?.turn_id ?? null);
  return turn?.status === "completed" ? turn : null;
}

/** Runs the check as after a new turn: with this caller's environment, and in the worktree, made anew if need be. */
function checkAgain(call: Call, turn: TurnRow, replay: Replay, signal: AbortSignal): Promise<string | null> {
  const { runtime, caller } = call;
  const { options, itemVariables } = replay.request;
  const { inherited, explicit } = replay.environment;
  const agent = runtime.store.agents.get(turn.agent_id);
  const variables = { ...inherited, ...explicitVariables(runtime.store, agent.id), ...explicit };
  const token = randomUUID();
  const env = {
    ...environmentsOf(runtime, agent, variables, token).env,
    ...itemVariables,
    // An agent that has ended can start nothing, and a check may ask another agent to judge.
    ...(agent.ended_at !== null && { [CALLER_VARIABLE]: caller.node?.id ?? "" }),
  };
  const answer = options.schema === null ? (turn.text ?? "") : stringifyExact(turn.output);
  const limitMs = Math.min(LIMITS.check_ms, (options.timeout_ms ?? turn.options.timeout_ms) || LIMITS.check_ms);
  return borrowWorktree(runtime, agent, variables, async () => {
    const { cwd } = agent.settings;
    if (!isDirectory(cwd)) throw nowhereToCheck(agent);
    requireSameFolders(agent);
    const conditions = { cwd, env, limitMs, signal, tethered: true };
    await setUpWorktree(runtime, agent, conditions);
    return runCommand("check", options.check as string, { ...conditions, input: answer });
  });
}

function nowhereToCheck({ id, path, settings }: AgentRow): OrcrError {
  return new OrcrError("invalid_state", `The check of ${path} can't be run again, since ${settings.cwd} is gone.`, {
    hint: `Put the folder back, or read the answer as it was: orcr agent wait ${id}`,
  });
}

function outOfTime(waitMs: number): OrcrError {
  return new OrcrError("timeout", `The check of a replay had not finished after ${waitMs} ms. Nothing was started.`, {
    hint: "Repeat the call with a longer --wait.",
    retryable: true,
    details: { of: "wait", wait_ms: waitMs },
  });
}
