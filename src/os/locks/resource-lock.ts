import { OrcrError, systemCode } from "../../contract/errors.js";

/**
 * Runs `work` while no other orcr process works on `resource`, a path that need not exist. The lock of a holder
 * that died goes stale after a few seconds. It is not a perfect mutex, so `work` must survive a rare overlap.
 */
export async function withResourceLock<Result>(resource: string, work: () => Promise<Result>): Promise<Result> {
  const { lock } = await import("proper-lockfile");
  const release = await lock(resource, {
    realpath: false,
    stale: 5000,
    retries: { retries: 2000, minTimeout: 5, maxTimeout: 50, factor: 1.5, randomize: true },
    onCompromised: () => {},
  }).catch((thrown: unknown) => {
    if (systemCode(thrown) !== "ELOCKED") throw thrown;
    throw new OrcrError("invalid_state", `Another orcr process keeps ${resource} locked.`, {
      hint: "Try again when it has finished.",
      retryable: true,
    });
  });
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
