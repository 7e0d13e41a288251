import { randomUUID } from "node:crypto";
import { OrcrError } from "../../contract/errors.js";
import { directoryOf, newPath } from "../../contract/path.js";
import { keyOfStep, ownKey } from "../../core/keys/keys.js";
import { withStandbys } from "../../core/outages/fallback.js";
import type { Resolved } from "../../core/requests/create-agent.js";
import { isBeingStaged, type Staged, type TeamPlan } from "../../core/requests/stage-team.js";
import type { Started } from "../../core/requests/start.js";
import { can } from "../../core/rights/support.js";
import { variablesOf } from "../../core/secrets/environment.js";
import type { Environment } from "../../os/environment.js";
import { takeTemporaryLock } from "../../os/locks/lock.js";
import { checkReplays } from "../changes/replays.js";
import type { Call } from "../runtime/call.js";
import { environmentToPass } from "../runtime/caller.js";
import { dispatch } from "../runtime/dispatch.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { dispatchWhole, drainBacklog, inSlices } from "../runtime/slices.js";
import {
  type AgentRequest,
  type Draft,
  draftAgent,
  type FirstPrompt,
  pathTemplate,
  suits,
  type TurnCall,
} from "../start/draft.js";
import { resolveSettings } from "../start/settings.js";
import { prepareOrders } from "../start/start.js";
import { keyOfTeam } from "../start/turn-key.js";
import { until } from "../waits/until.js";
import { openWait } from "../waits/watch.js";

/** Agents that are started together, one a member, at `<path>/<index>`. */
export interface TeamRequest extends Pick<AgentRequest, "name" | "path" | "maxBudgetUsd"> {
  /** What a generated path starts with. */
  stem: string;
  /** Members that share one `agent` object have their settings resolved once. */
  members: ({ agent: AgentRequest } & Pick<TurnCall, "prompt" | "itemVariables">)[];
  turn: Omit<TurnCall, "prompt">;
  /** Instructions for every member: its persona where the provider takes one, else the start of its prompt. */
  brief?: string;
  concurrency: number | null;
  failFast: boolean;
}

/** Queues every member's turn: all of them start, or none does. Gives them in the order of the request. */
export async function startTeam(call: Call, request: TeamRequest): Promise<{ path: string; members: Started[] }> {
  const { runtime, caller } = call;
  const { turn, members } = request;
  refuseInSandbox(runtime);
  const template = pathTemplate(caller, request, request.stem);
  const path = newPath(template);
  if (members.length === 0) {
    await supersedeBeyond(call, path, 0);
    return { path, members: [] };
  }

  // Each member has a key of its own. The caller's key stands for the list, so that another list is a conflict.
  const key = keyOfTeam(call, turn.key, request.stem, members);
  const name = nameOfTeam(call, request, template);
  const limitUsd = request.maxBudgetUsd ?? null;
  const blueprints = await draftMembers(call, request, limitUsd === null ? undefined : name);
  // In order, the ids of one transaction are neighbours in each index, so it rewrites few pages.
  const ids = members.map(() => randomUUID()).sort();
  const requests = members.map(({ prompt, itemVariables }, index) => {
    const place = { template: `${template}/${index}`, path: newPath(`${path}/${index}`), id: ids[index] as string };
    const draft = blueprints[index] as Draft;
    // Within a run, the place tells this member's step from those of other teams.
    const placed = { ...draft, ...place, request: { ...draft.request, path: place.template } };
    const member = briefed(call, placed, prompt, request.brief);
    const own = { prompt: member.prompt, itemVariables, member: true, key: turn.key && `${turn.key}[${index}]` };
    return { assignee: { blueprint: member.blueprint }, request: { ...turn, ...own } };
  });
  const { concurrency, failFast } = request;
  const orders = await prepareOrders(call, requests, concurrency);
  const wait = turn.awaited ? openWait(call).wait : null;
  const plan = { orders, key, name, limitUsd, concurrency, failFast, workItem: turn.workItem, wait };
  const started = await queueTeam(call, plan, path);
  // A key finds the agents where they were first put, whatever {rand} gave this time.
  const placed = directoryOf(runtime.store.nodes.get((started[0] as Started).turn.agent_id).path);
  await supersedeBeyond(call, placed, started.length);
  await checkReplays(call, started);
  return { path: placed, members: started };
}

/** Marks the extra members of an earlier, longer team at this path, so that a wait for a pattern skips them. */
async function supersedeBeyond({ runtime }: Call, path: string, length: number): Promise<void> {
  const { agents, turns } = runtime.store;
  const nodes = agents
    .paths({ prefix: `${path}/` })
    .filter((one) => Number(one.slice(path.length + 1)) >= length)
    .flatMap((one) => agents.at(one) ?? [])
    .filter(({ id }) => {
      const turn = turns.newestOf(id);
      return turn && turn.team_id !== null && !turn.superseded;
    });
  if (nodes.length > 0) await dispatchWhole(runtime, { type: "TaskRequested", task: { do: "supersede" }, nodes });
}

async function draftMembers(call: Call, { members, turn }: TeamRequest, sharedBudgetId?: string): Promise<Draft[]> {
  const environment = environmentToPass(call, turn.env);
  const firsts = members.map(({ prompt }) => ({ prompt, raw: turn.raw, images: turn.images }));
  const drafts = new Map<AgentRequest, Draft>();
  for (const agent of new Set(members.map((member) => member.agent))) {
    const request = { ...agent, name: undefined, path: undefined, maxBudgetUsd: undefined, sharedBudgetId };
    const resolved = await resolveForAll(call, request, variablesOf(environment), firsts);
    drafts.set(agent, draftAgent(call, request, resolved, environment));
  }
  return members.map(({ agent }) => drafts.get(agent) as Draft);
}

/** If orcr chooses the host, it chooses one that can take every member's prompt. */
async function resolveForAll(
  call: Call,
  request: AgentRequest,
  env: Environment,
  firsts: FirstPrompt[],
): Promise<Resolved> {
  const usual = await resolveSettings(call, request, env, firsts[0]);
  // Members differ only in their prompts, and a headless provider takes any.
  const toCheck = withStandbys(usual).every(({ host }) => host === "headless") ? [] : firsts;
  const misfit = toCheck.find((first) => withStandbys(usual).some((one) => !suits(call.runtime, one, false, first)));
  return misfit ? resolveSettings(call, request, env, misfit) : usual;
}

function briefed(
  { runtime }: Call,
  blueprint: Draft,
  prompt: string,
  brief?: string,
): { blueprint: Draft; prompt: string } {
  if (brief === undefined) return { blueprint, prompt };
  if (!withStandbys(blueprint).every((one) => can(runtime, one, "persona")))
    return { blueprint, prompt: `${brief}\n\n${prompt}` };
  const persona = [blueprint.settings.persona, brief].filter(Boolean).join("\n\n");
  return { blueprint: { ...blueprint, settings: { ...blueprint.settings, persona } }, prompt };
}

/** Also the id of the team's budget. It is stable under a key or as a run's step, so a retry shares the budget. */
function nameOfTeam({ runtime, caller }: Call, { turn, members }: TeamRequest, template: string): string {
  const step = turn.key === null && keyOfStep(runtime.store, caller, [template, members.map(({ prompt }) => prompt)]);
  const name = step ? dispatch(runtime, { type: "StepTaken", key: step }).key : turn.key;
  return name === null ? randomUUID() : `${caller.scope}:${ownKey(caller, name)}`;
}

/** Stages the team's turns, and returns them once it is whole. If that fails halfway, it withdraws them all. */
async function queueTeam(call: Call, rules: Omit<TeamPlan, "caller" | "lock">, path: string): Promise<Started[]> {
  const { runtime, signal, caller } = call;
  const { store, home } = runtime;
  const plan = { ...rules, caller, lock: randomUUID() };
  using _lock = takeTemporaryLock(home.lockFile(plan.lock), 1000);
  const members: Started[] = [];
  let before: Staged | null = null;
  try {
    while (members.length === 0) {
      // What a killed caller staged would count against the limits on agents.
      if (store.teams.all().some((team) => team.staged_after !== null && team.lock === null))
        await drainBacklog(runtime, 0);
      // Another call with the same key may be staging the team.
      await until(runtime, () => !isBeingStaged(store, plan.name), { waitMs: null, signal });
      await inSlices(
        runtime,
        () => {
          signal.throwIfAborted();
          return { type: "TeamStaged", plan, before };
        },
        ({ staged, started, more }) => {
          before = staged;
          members.push(...started);
          return more;
        },
      );
    }
    return members;
  } catch (thrown) {
    // If the store is what failed, a later sweep finds the lock free and does this.
    if (before) await dispatchWhole(runtime, { type: "TeamAbandoned", lock: plan.lock }).catch(() => {});
    if (!(thrown instanceof OrcrError && thrown.failure.code === "path_in_use")) throw thrown;
    throw new OrcrError("path_in_use", `${thrown.message} Nothing was started.`, {
      hint: `Pick another path ({rand} makes one unique), or free this one with: orcr agent kill '/${path}/*'`,
      details: thrown.failure.details,
    });
  }
}
