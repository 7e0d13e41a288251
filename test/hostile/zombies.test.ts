import { expect, test } from "vitest";
import { createWorld } from "../support/world.js";

/** Adopts every orphan below it and reaps none, as a container's first process may. Prints the zombies' number last. */
const NO_INIT = `
import ctypes, os, subprocess, sys
ctypes.CDLL(None).prctl(36, 1)
code = subprocess.call(["bash", "-c", sys.argv[1]])
states = subprocess.check_output(["ps", "--ppid", str(os.getpid()), "-o", "state="], text=True)
print(states.count("Z"))
sys.exit(code)`;

test("where nothing reaps orphans, a dead runner, TUI, alarm or tool is not taken for alive", async () => {
  const world = await createWorld({ config: { default_provider: "mock" } });
  const script = `
    started() { until [ -s "$1" ]; do sleep 0.05; done; }
    parent() { ps -o ppid= -p "$1"; }
    orcr agent run --name runner '@sh echo $PPID >provider; exec sleep 601' >/dev/null
    started provider; kill -9 $(parent $(cat provider))
    orcr agent wait runner | jq -r .error.code

    orcr agent run --name tui --host tmux '@sh echo $PPID >tui; exec sleep 602' >/dev/null
    started tui; shell=$(parent $(cat tui)); kill -9 $(parent $shell) $shell
    orcr agent wait tui | jq -r .error.code

    orcr agent ask '@sh (true &); sleep 603 >/dev/null &' | jq -r .result.status

    orphans() { ps -ww --ppid $PPID -o pid=,args= | awk "/$1/ && \\$1 != $$ { print \\$1 }"; }
    orcr agent ask --name waiting --gc auto hello >/dev/null
    while [ -n "$(orphans runner.cjs)" ]; do sleep 0.05; done
    until kill -9 -$(ps -o pgid= -p "$(orphans ORCR_ROLE=alarm)" | tr -d ' '); do :; done
    orcr agent ls >/dev/null
    until [ -n "$(orphans ORCR_ROLE=alarm)" ]; do sleep 0.05; done
    echo replaced`;
  const { stdout, stderr, code } = await world.run(["python3", "-c", NO_INIT, script]).done;
  expect(code, stderr).toBe(0);
  const lines = stdout.trim().split("\n");
  expect(Number(lines.pop())).toBeGreaterThan(5);
  expect(lines).toEqual(["agent_lost", "agent_lost", "completed", "replaced"]);
});
