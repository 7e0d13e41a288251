import { type Agent, UNBOUNDED } from "../../contract/agent.js";
import { type Failure, OrcrError } from "../../contract/errors.js";
import { absolutePath, nameOf, SEGMENT_CHARS, UNMANAGED } from "../../contract/path.js";
import { compilePattern } from "../../contract/pattern.js";
import { UNKNOWN_USAGE } from "../../contract/usage.js";
import type { HostName } from "../../contract/vocabulary.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { PANE_HOSTS } from "../../hosts/registry.js";
import type { OtherSession, UnmanagedAgent } from "../../hosts/shared/driver.js";
import { sha256 } from "../../os/hash.js";
import { offeredProviders } from "../../providers/registry.js";
import { findPlace, openDriver } from "../../sessions/hosts.js";
import type { Call } from "../runtime/call.js";
import { refuseInSandbox } from "../runtime/runtime.js";

// The agents that a host sees in the user's own sessions. None is ever stored, so nothing can collect or kill one.

export interface Unmanaged extends UnmanagedAgent {
  view: Agent;
}

interface Found {
  unmanaged: Unmanaged[];
  /** Of the first host or session that didn't answer, whose agents are left out. */
  error: Failure | null;
}

/** The unmanaged agents at a path or pattern. Only the sessions that could match are asked. */
export async function findUnmanaged(call: Call, target = "/**"): Promise<Found> {
  const { runtime, caller, env } = call;
  requireUnconfined(caller, "look into the user's own sessions");
  refuseInSandbox(runtime);
  const { prefix, matches } = compilePattern(absolutePath(target, caller));
  const mayMatch = (directory: string): boolean => directory.startsWith(prefix) || prefix.startsWith(`${directory}/`);
  const supported = offeredProviders(runtime.config, env).map(({ name }) => name);
  const failures: Failure[] = [];
  const noting = (thrown: unknown): [] => {
    if (!(thrown instanceof OrcrError)) throw thrown;
    failures.push(thrown.failure);
    return [];
  };
  const places = PANE_HOSTS.flatMap((host) => findPlace(host, runtime.config, env) ?? []);
  const found = places.map(async (place) => {
    const sessions = (await (await openDriver(runtime.home, place, env)).otherSessions?.().catch(noting)) ?? [];
    const inSessions = sessions
      .filter((session) => mayMatch(pathOfSession(session)))
      .map(async (session) =>
        (await session.agents().catch(noting))
          .filter(({ provider }) => supported.includes(provider))
          .map((agent) => ({ ...agent, view: viewOf(place.host, session, agent) })),
      );
    return (await Promise.all(inSessions)).flat();
  });
  const unmanaged = (await Promise.all(found)).flat().filter(({ view }) => matches(view.path));
  return { unmanaged, error: failures[0] ?? null };
}

function pathOfSession({ name }: OtherSession): string {
  const segment = segmentOf(name);
  // Sessions whose names differ only in what a segment can't hold must not share a directory.
  const suffix = `-${sha256(name).slice(0, 4)}`;
  return `${UNMANAGED}/${segment === name ? name : segment.slice(0, SEGMENT_CHARS - suffix.length) + suffix}`;
}

function segmentOf(name: string): string {
  return name.toLowerCase().replace(/^-|[^a-z0-9_-]/g, "_");
}

function viewOf(host: HostName, session: OtherSession, agent: UnmanagedAgent): Agent {
  const path = `${pathOfSession(session)}/${segmentOf(agent.pane.id)}`;
  // A version 8 UUID of its terminal, which stays when the pane moves and is not passed on with the pane's id.
  const id = sha256(`${host} ${session.name} ${agent.pane.terminal}`).replace(
    /^(.{8})(.{4})(.{3})(.{3})(.{12}).*/,
    "$1-$2-8$3-8$4-$5",
  );
  return {
    id,
    path,
    ref: `/${path}`,
    name: nameOf(path),
    label: agent.pane.label,
    provider: agent.provider,
    host,
    // A host can't tell the status in an agent's first seconds.
    status: agent.status === "unknown" ? "starting" : agent.status,
    exit_reason: null,
    error_code: null,
    session_id: agent.nativeSessionId,
    parent_id: null,
    parent_path: null,
    detached: false,
    cwd: agent.cwd,
    data_dir: null,
    worktree: null,
    profile: null,
    model: null,
    effort: null,
    permissions: null,
    ...UNBOUNDED,
    surface: "lane",
    gc: "never",
    task: null,
    activity: null,
    turn_count: 0,
    files_changed: [],
    lines_changed: null,
    usage: UNKNOWN_USAGE,
    created_at: null,
    ended_at: null,
  };
}
