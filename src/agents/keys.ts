import { OrcrError } from "../contract/errors.js";
import { crypto } from "../os/builtins.js";
import type { KeyRow } from "../store/keys.js";
import type { Store } from "../store/store.js";
import type { Call } from "./call.js";

/** An idempotency key, in its scope, with the hash of the request that it is used for. */
export type Key = Pick<KeyRow, "scope" | "key" | "request">;

/** `request` holds all that makes two calls the same: no limits, and no path with `{rand}` expanded. */
export function keyFor({ caller }: Call, given: string | null, request: unknown[]): Key | null {
  return given === null ? null : { scope: caller.scope, key: given, request: hashOf(request) };
}

/** What the key already stands for, if anything. */
export function lookUpKey(store: Store, key: Key | null): KeyRow | null {
  const known = key && store.keys.lookUp(key.scope, key.key);
  if (!known || known.request === key.request) return known;
  throw new OrcrError("key_conflict", `The key "${key.key}" was used for a different request.`, {
    hint: "Use a new key, or repeat the first request: the same prompt, provider, model, cwd and checks.",
    details: { key: key.key, scope: key.scope },
  });
}

function hashOf(request: unknown[]): string {
  return crypto().createHash("sha256").update(JSON.stringify(request)).digest("hex");
}
