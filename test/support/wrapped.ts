import { createWorld } from "./world.js";

/** A world in which the provider's command is this shell script. */
export async function wrapped(provider: string, script: string) {
  const world = await createWorld({ programs: [provider] });
  world.configure({ providers: { [provider]: { command: world.write("wrapper", `#!/bin/sh\n${script}\n`, 0o755) } } });
  return world;
}

/** A shell script that runs the program amid all that wrappers are known to print, on stdout. */
export function noisyWrapper(program: string) {
  const before = [
    String.raw`\033[32mmise\033[0m node@20.11.1 is active`,
    "Shim 9.8.7, built 2026.01.02",
    "2026/01/02",
    "=====",
    "null",
    '{"level":"info"}',
    String.raw`\033]0;agent 6.5.4 {\007\033]2;a title\033\\Loading {...`,
  ];
  const script = [
    `printf '${before.join("\\n")}'`,
    `${program} "$@"`,
    "code=$?",
    "echo Update to 7.7.7 now",
    "exit $code",
  ];
  return script.join("\n");
}
