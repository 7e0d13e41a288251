import { AsyncLocalStorage } from "node:async_hooks";
import { randomSuffix } from "../../contract/path.js";

/** The paths of the enclosing scopes, outermost first, as they were given. */
const scopes = new AsyncLocalStorage<string[]>();

export function scope<Result>(path: string, work: () => Result): Result {
  return scopes.run([...(scopes.getStore() ?? []), path.replaceAll("{rand}", randomSuffix)], work);
}

export function currentScopes(): string[] {
  return scopes.getStore() ?? [];
}
