import { OrcrError } from "../../contract/errors.js";

const followers = new WeakMap<AbortSignal, Set<() => void>>();

/** A signal that aborts when any of these does, with the reason that verbs expect. Hold it with `using`. */
export function interruptionBy(signals: (AbortSignal | undefined)[]): { signal: AbortSignal } & Disposable {
  const controller = new AbortController();
  const interrupt = (): void =>
    controller.abort(
      new OrcrError("interrupted", "The call was aborted.", { hint: "`orcr agent ls` shows what is still running." }),
    );
  const given = signals.filter((signal) => signal !== undefined);
  for (const signal of given) followersOf(signal).add(interrupt);
  if (given.some((signal) => signal.aborted)) interrupt();
  return {
    signal: controller.signal,
    [Symbol.dispose]() {
      for (const signal of given) followersOf(signal).delete(interrupt);
    },
  };
}

/** A hundred calls may share a signal, and Node warns of its eleventh listener. */
function followersOf(signal: AbortSignal): Set<() => void> {
  const known = followers.get(signal);
  if (known) return known;
  const callbacks = new Set<() => void>();
  followers.set(signal, callbacks);
  signal.addEventListener("abort", () => {
    for (const callback of callbacks) callback();
  });
  return callbacks;
}
