/** A runner serves one attempt at a turn. A supervisor serves one execution of a run's command, and a hook's worker one run of a hook. */
export type WorkerKind = "runner" | "supervisor" | "hook";

/**
 * Something to do outside the store once a transaction has committed. Doing one twice does no harm. If a crash loses
 * one, the sweep or `orcr tick` sees from the store that it is still to be done.
 */
export type Effect =
  | { type: "StartWorker"; kind: WorkerKind; token: string }
  | { type: "StartExporter"; collector: string }
  /** Rings the bell that runners listen to, since one of them has something to act on. */
  | { type: "WakeRunners" }
  /** Rings the bell that waiting verbs listen to. */
  | { type: "WakeWaiters" }
  /** Sees to it that `orcr tick` runs when something is next due. */
  | { type: "SetAlarm" }
  | { type: "MakeDataDirectory" | "RemoveData"; node: { id: string; path: string } }
  | { type: "RemoveLock" | "RemoveStderr"; token: string };
