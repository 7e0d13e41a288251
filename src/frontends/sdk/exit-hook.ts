// The SDK's build puts this in place of the package signal-exit, which execa and proper-lockfile would use to trap
// the signals of the program that imports orcr.

const hooks = new Set<() => void>();

function runHooks(): void {
  for (const hook of hooks) hook();
}

/** Runs `hook` when the process exits, unless the returned function is called first. */
export function onExit(hook: () => void): () => void {
  if (hooks.size === 0) process.once("exit", runHooks);
  hooks.add(hook);
  return () => {
    if (hooks.delete(hook) && hooks.size === 0) process.off("exit", runHooks);
  };
}
