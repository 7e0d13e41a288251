import { createWorld } from "./world.js";

/** A world in which the provider's command is this shell script. */
export async function wrapped(provider: string, script: string) {
  const world = await createWorld({ programs: [provider] });
  world.configure({ providers: { [provider]: { command: world.write("wrapper", `#!/bin/sh\n${script}\n`, 0o755) } } });
  return world;
}
