import type { Edit } from "../../contract/changes.js";
import { editableFolders } from "../../core/rights/access.js";
import { withoutPathIn } from "../../git/shared/git.js";
import { formatOf, type ObjectFormat, Objects } from "../../git/snapshots/objects.js";
import type { Environment } from "../../os/environment.js";
import type { Runtime } from "../runtime/runtime.js";

/** Objects for work on these edits, which can read all that the agent's turns have kept. */
export function objectsFor(
  runtime: Runtime,
  agentId: string,
  edits: Edit[],
  more: { callerId?: string; format?: ObjectFormat } = {},
): Objects & Disposable {
  const kept = runtime.home.changesDir(agentId);
  const { callerId, format = formatOf(edits.flatMap(({ before, after }) => [before, after])) } = more;
  return Objects.temporary(kept, { env: gitEnvironment(runtime, agentId, callerId), format, alternates: [kept] });
}

/** For running git on the files of these agents. */
export function gitEnvironment({ store, ownEnvironment }: Runtime, ...agentIds: (string | undefined)[]): Environment {
  const agents = agentIds.flatMap((id) => store.agents.find(id ?? null) ?? []);
  return withoutPathIn(
    agents.flatMap(({ settings }) => editableFolders(settings)),
    ownEnvironment,
  );
}
