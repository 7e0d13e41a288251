import { OrcrError } from "../../contract/errors.js";

/** A signal that aborts when any of these does, with an `interrupted` error as its reason. Declare it with `using`. */
export function interruptionBy(signals: (AbortSignal | undefined)[]): { signal: AbortSignal } & Disposable {
  const controller = new AbortController();
  const hint = "`orcr agent ls` shows what is still running.";
  const interrupt = (): void => controller.abort(new OrcrError("interrupted", "The call was aborted.", { hint }));
  // This adds no listener to the caller's signal, which many calls may share: Node would warn at the eleventh.
  const any = AbortSignal.any(signals.filter((signal) => signal !== undefined));
  if (any.aborted) interrupt();
  any.addEventListener("abort", interrupt);
  return { signal: controller.signal, [Symbol.dispose]: () => any.removeEventListener("abort", interrupt) };
}
