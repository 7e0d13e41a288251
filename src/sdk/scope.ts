import { AsyncLocalStorage } from "node:async_hooks";
import type { Caller } from "../agents/caller.js";
import { isWithin, joinPath, newPath, randomSuffix } from "../contract/path.js";

/** The paths of the enclosing scopes, outermost first, as they were given. */
const scopes = new AsyncLocalStorage<string[]>();

export function scope<Result>(path: string, work: () => Result): Result {
  return scopes.run([...(scopes.getStore() ?? []), path.replaceAll("{rand}", randomSuffix)], work);
}

/** Moves a caller into the scopes that enclose this call. Its own scope isn't known until the store is open. */
export function currentScope(): (caller: Caller) => Caller {
  const paths = scopes.getStore() ?? [];
  return (caller) => {
    if (paths.length === 0) return caller;
    const known = [caller.scope, ...caller.known].filter((path) => path !== "");
    const enter = (outer: string, path: string): string => {
      if (path.startsWith("/")) return path.slice(1);
      // As for any path: `scope(process.env.ORCR_PATH)` means exactly that.
      return known.some((prefix) => isWithin(path, prefix)) ? path : joinPath(outer, path);
    };
    const inner = paths.reduce(enter, caller.scope);
    return { ...caller, scope: inner === "" ? inner : newPath(inner), known };
  };
}
