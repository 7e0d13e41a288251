import { directoryOf, isWithin, joinPath, MAIN, newPath, type Position } from "../../contract/path.js";
import { formatTraceparent, parseTraceparent } from "../../contract/trace-context.js";
import type { AgentRow } from "../../store/agents.js";
import type { InputRow } from "../../store/inputs.js";
import type { NodeRow } from "../../store/nodes.js";
import type { StoreReader } from "../../store/store.js";

/** Who is calling: an agent, a run, or someone at the root. */
export interface Caller extends Position {
  node: NodeRow | null;
  agent: AgentRow | null;
  /** How messages name it. */
  address: string;
  /** The span that what it starts goes under. */
  traceparent: string | null;
  /** The absolute path of its ORCR_MOCK_SCRIPT. Such a caller never makes a real provider start. */
  mockScript?: string;
  /** If it is a hook, its place in a chain of hooks. Otherwise 0. */
  hookDepth: number;
}

/** How an input records who gave it. */
export function senderOf({ address, node }: Caller): Pick<InputRow, "sender" | "sender_id"> {
  return { sender: address, sender_id: node?.id ?? null };
}

/** `id`, `traceparent` and `depth` come from its environment. An id that names nothing makes it the root caller. */
export function identifyCaller(store: StoreReader, id: string | undefined, traceparent = "", depth = 0): Caller {
  const node = id ? store.nodes.find(id) : null;
  // What an agent or a run starts goes under its own span.
  const span = (node && store.spans.newestOf(node.id)) ?? parseTraceparent(traceparent);
  const hookDepth = Number.isSafeInteger(depth) && depth > 0 ? depth : 0;
  const trace = { traceparent: span && formatTraceparent(span), hookDepth };
  if (!node) return { node, agent: null, address: MAIN, scope: "", known: [], ...trace };
  const parent = store.nodes.parentOf(node);
  return {
    node,
    ...trace,
    agent: store.agents.find(node.id),
    address: node.path,
    // An agent's relative paths start beside it, and a run's below it.
    scope: node.kind === "agent" ? directoryOf(node.path) : node.path,
    known: parent ? [node.path, parent.path] : [node.path],
  };
}

/** Moves a caller into the SDK's scopes that enclose its call, outermost first. */
export function withinScopes(caller: Caller, paths: string[]): Caller {
  if (paths.length === 0) return caller;
  const known = [caller.scope, ...caller.known].filter((path) => path !== "");
  const enter = (outer: string, path: string): string => {
    if (path.startsWith("/")) return path.slice(1);
    // As for any path: `scope(process.env.ORCR_PATH)` means exactly that.
    return known.some((prefix) => isWithin(path, prefix)) ? path : joinPath(outer, path);
  };
  const inner = paths.reduce(enter, caller.scope);
  return { ...caller, scope: inner === "" ? inner : newPath(inner), known };
}
