import { clip } from "../../contract/clip.js";
import { OrcrError } from "../../contract/errors.js";
import { absolutePath, directoryOf, nameOf } from "../../contract/path.js";
import { compilePattern } from "../../contract/pattern.js";
import { suggest } from "../../contract/suggest.js";
import type { LoopRow } from "../../store/loops.js";
import type { RunFilter, RunRow } from "../../store/runs.js";
import type { Asker } from "../runtime/call.js";
import { ID_PREFIX, matchTarget } from "./agents.js";

/** The runs whose path, or whose workflow's or loop's, is or matches the pattern. Newest first. */
export function listRuns({ runtime, caller }: Asker, pattern: string | undefined, filter: RunFilter = {}): RunRow[] {
  if (pattern === undefined) return runtime.store.runs.list(filter);
  const { prefix, glob, matches } = compilePattern(absolutePath(pattern, caller));
  return runtime.store.runs
    .list({ ...filter, paths: { prefix, glob: `${glob}*` }, limit: undefined })
    .filter(({ path }) => matches(path) || matches(directoryOf(path)))
    .slice(0, filter.limit);
}

/** The run that a path, an id or an id's prefix names. A workflow's or a loop's name means its newest run. */
function matchRun({ runtime, caller }: Asker, target: string): RunRow | null {
  const { runs } = runtime.store;
  const path = absolutePath(target, caller);
  const named = runs.newestAt(path) ?? runs.newestIn(path);
  if (named || !ID_PREFIX.test(target)) return named;
  const [run = null, ...others] = runs.withIdPrefix(target.toLowerCase());
  if (others.length === 0) return run;
  throw new OrcrError("ambiguous", `"${target}" starts the ids of several runs.`, { hint: "Give more of the id." });
}

/** For a target that may be either. An agent comes first, since the run can still be named by its path. */
export function matchRunUnlessAgent(call: Asker, target: string): RunRow | null {
  return matchTarget(call, target).length === 0 ? matchRun(call, target) : null;
}

export function resolveRun(call: Asker, target: string): RunRow {
  const run = matchRun(call, target);
  if (run) return run;
  const paths = call.runtime.store.runs.list({ limit: 200 }).map(({ path }) => path);
  const near = paths.find((path) => nameOf(path) === target) ?? suggest(target, [...paths, ...paths.map(directoryOf)]);
  throw notFound("run", target, near && `/${near}`, "orcr workflow ls");
}

/** Every unfinished run of a loop, also of one that has been removed, or else the one run that is named. */
export function runsToStop(call: Asker, target: string): RunRow[] {
  const { runs } = call.runtime.store;
  const loop = matchLoop(call, target)?.name ?? target.replace(/^\//, "");
  const isLoop = runs.list({ loop, limit: 1 }).length > 0 || matchLoop(call, loop) !== null;
  return isLoop ? runs.list({ loop, statuses: ["queued", "running"] }) : [resolveRun(call, target)];
}

function matchLoop({ runtime }: Asker, name: string): LoopRow | null {
  const { loops } = runtime.store;
  return loops.named(name.replace(/^\//, "")) ?? loops.find(name);
}

export function resolveLoop(call: Asker, name: string): LoopRow {
  const loop = matchLoop(call, name);
  if (loop) return loop;
  const names = call.runtime.store.loops.list().map((other) => other.name);
  throw notFound("loop", name, suggest(name, names), "orcr loop ls");
}

function notFound(what: string, target: string, near: string | null, command: string): OrcrError {
  return new OrcrError("not_found", `No ${what} matches "${clip(target, 200)}".`, {
    hint: `${near ? `Did you mean ${near}? ` : ""}\`${command}\` lists them.`,
    details: { target },
  });
}
