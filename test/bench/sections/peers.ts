import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ignoreErrors } from "../../../src/os/ignore-errors.js";
import { withoutLauncher } from "../../../src/providers/codex/protocol/launcher.js";
import { reachable } from "../../support/stage.js";
import { type Bench, type Figure, interleave, ms, onMachine, ROUNDS, type Section } from "../measure.js";

const PROMPT = "@say pong";
const WIDTH = 20;
const UUID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/;

/** Every contender runs with no sandbox, except where the sandbox itself is measured. */
const UNSANDBOXED = ["--permissions", "bypass"];

/** A small repository, so that orcr takes its snapshots. */
const REPOSITORY = `for n in $(seq 200); do mkdir -p d$((n % 20)) && seq $n > d$((n % 20))/f$n; done
git init -q && git add -A && git -c user.name=a -c user.email=a@b commit -qm a && sleep 1 && git status`;

const SUBJECTS = [
  {
    provider: "claude",
    adapter: "claude-agent-acp",
    bare: (...flags: string[]) => ["claude", ...flags, "--output-format", "json", "-p"],
    bypass: ["--permission-mode", "bypassPermissions"],
    resume: "--resume",
    besideSdk: 1,
    /** On this host orcr's settings show in the provider's arguments. */
    host: "headless",
    sandboxIn: (argv: string[]) => argv.filter((word) => /^--(setting|permission-mode|allowedTools)/.test(word)),
  },
  {
    provider: "codex",
    adapter: "codex-acp",
    bare: (...flags: string[]) => ["codex", "exec", "--json", ...flags],
    bypass: ["--dangerously-bypass-approvals-and-sandbox"],
    resume: "resume",
    besideSdk: 1.15,
    host: "tmux",
    sandboxIn: (argv: string[]) =>
      argv.flatMap((word, at) =>
        argv[at - 1] === "-c" && !/^(hooks|tui|notice|log_dir)/.test(word) ? ["-c", word] : [],
      ),
  },
];
type Subject = (typeof SUBJECTS)[number];

const peers: Section = async function* (stage) {
  const folder = reachable(resolve("test/bench/peers"), join(stage, "peers"));
  // Left to itself, Codex's SDK starts the native program, and not the Node script that npm puts on the PATH.
  const [CODEX_PATH] = withoutLauncher({ command: [join(stage, "programs/codex")], cwd: "/", env: {} }).command;
  const env = { CLAUDE_CODE_EXECUTABLE: join(stage, "programs/claude"), CODEX_PATH };
  for (const subject of SUBJECTS) {
    const machine = { programs: [subject.provider], env };
    yield* onMachine(stage, machine, (bench) => compare(bench, subject, folder));
    yield* onMachine(stage, machine, (bench) => sandbox(bench, subject));
  }
};

/** A contender counts only if the model saw each of its turns, and it printed the answer. */
function turnsOn(bench: Bench) {
  return (count: number, argv: string[], input?: string) => async () => {
    bench.model.requests.length = 0;
    const stdout = await bench.exec(argv, input);
    if (!stdout.includes("pong") || bench.model.requests.length < count) throw new Error(`${argv}: ${stdout}`);
    return stdout;
  };
}

async function* compare(bench: Bench, subject: Subject, folder: string): AsyncIterable<Figure> {
  const { provider, adapter, besideSdk } = subject;
  const bare = subject.bare(...subject.bypass);
  const bin = join(folder, "node_modules/.bin");
  const acpx = [join(bin, "acpx"), "--agent", join(bin, adapter), "--format", "quiet"];
  const sdk = ["node", join(folder, `${provider}-sdk.mjs`)];
  const items = Array.from({ length: WIDTH }, (_, index) => `@say pong ${index}\n`).join("");
  const xargs = ["xargs", "-d", "\n", "-n", "1", "-P", String(WIDTH)];
  const turns = turnsOn(bench);
  const sessionOf = async (argv: string[]) => UUID.exec(await turns(1, argv)())?.[0] as string;
  const options = { between: bench.quiet };
  await bench.exec(["sh", "-c", REPOSITORY]);

  const first = await interleave(
    {
      N: bench.node,
      bare: turns(1, [...bare, PROMPT]),
      orcr: turns(1, ["orcr", "agent", "ask", ...UNSANDBOXED, PROMPT]),
      sdk: turns(1, [...sdk, "1", PROMPT]),
      acpx: turns(1, [...acpx, "exec", PROMPT]),
    },
    options,
  );
  yield* figures(`${provider}, one turn`, first, { overBare: 3, besideSdk, overAcpx: 3 });

  await bench.orcr("agent ask --gc never --name talk", ...UNSANDBOXED, PROMPT);
  await bench.exec([...acpx, "sessions", "new"]);
  const session = await sessionOf([...bare, PROMPT]);
  const followUp = await interleave(
    {
      N: bench.node,
      bare: turns(1, [...subject.bare(...subject.bypass, subject.resume, session), PROMPT]),
      orcr: turns(1, ["orcr", "agent", "resume", "talk", PROMPT]),
      sdk: turns(1, [...sdk, "1", PROMPT, await sessionOf([...sdk, "1", PROMPT])]),
      acpx: turns(1, [...acpx, "prompt", PROMPT]),
    },
    { ...options, rounds: Math.ceil(ROUNDS / 2) },
  );
  await bench.exec([...acpx, "sessions", "close"]);
  yield* figures(`${provider}, a follow-up`, followUp, {});

  const overItems = ["orcr", "fanout", "--path", "f", "--items", "-", "-p", "{item}"];
  const fanOut = await interleave(
    {
      bare: turns(WIDTH, [...xargs, ...bare], items),
      orcr: turns(WIDTH, [...overItems, ...UNSANDBOXED], items),
      sdk: turns(WIDTH, [...sdk, String(WIDTH), PROMPT]),
    },
    { ...options, rounds: Math.ceil(ROUNDS / 6) },
  );
  const what = `${provider}, a fan-out of ${WIDTH}: time beside \`xargs -P\``;
  yield { what, value: fanOut.orcr / fanOut.bare, unit: "×", atMost: 1.25, detail: medians(fanOut) };
}

/** What the default sandbox adds, and how much of that the bare CLI pays too when it has the same settings. */
async function* sandbox(bench: Bench, { provider, bare, bypass, host, sandboxIn }: Subject): AsyncIterable<Figure> {
  const turns = turnsOn(bench);
  const held = bench.mkdir("../held");
  for (const folder of [bench.cwd, held]) await bench.exec(["env", "-C", folder, "sh", "-c", REPOSITORY]);
  // This agent stays at work, so that the folders and placeholders which its settings name stay too.
  await bench.orcr(`agent run --name held --host ${host} --cwd`, held, "@sleep 1h");
  while (bench.model.requests.length === 0) await sleep(50);
  const argvs = bench.processes().map(({ pid }) => ignoreErrors(() => readFileSync(`/proc/${pid}/cmdline`, "utf8")));
  const flags = argvs.map((argv = "") => sandboxIn(argv.split("\0"))).find((words) => words.join().includes(".ssh"));
  if (!flags) throw new Error(`No process of ${provider} shows the settings of its sandbox.`);

  const times = await interleave(
    {
      N: bench.node,
      bare: turns(1, [...bare(...bypass), PROMPT]),
      "bare, sandboxed": turns(1, ["env", "-C", held, ...bare(...flags), PROMPT]),
      orcr: turns(1, ["orcr", "agent", "ask", ...UNSANDBOXED, PROMPT]),
      "orcr, sandboxed": turns(1, ["orcr", "agent", "ask", PROMPT]),
    },
    { between: () => bench.quiet(1) },
  );
  const added = (who: "bare" | "orcr") => (times[`${who}, sandboxed`] - times[who]) / times.N;
  yield { what: `${provider}: what the default sandbox adds`, value: added("orcr"), unit: "N", detail: medians(times) };
  yield { what: `${provider}: what the same settings add to the bare CLI`, value: added("bare"), unit: "N" };
}

function figures(what: string, times: Record<string, number>, targets: Record<string, number>): Figure[] {
  const { N, bare, orcr, sdk, acpx } = times;
  const { overBare, besideSdk, overAcpx } = targets;
  const detail = medians(times);
  return [
    { what: `${what}: time above the bare CLI`, value: (orcr - bare) / N, unit: "N", atMost: overBare, detail },
    { what: `${what}: time beside the vendor's SDK`, value: orcr / sdk, unit: "×", atMost: besideSdk },
    { what: `${what}: speed beside acpx`, value: acpx / orcr, unit: "×", atLeast: overAcpx },
  ];
}

function medians(times: Record<string, number>) {
  return Object.entries(times)
    .map(([name, time]) => `${name} ${ms(time)}`)
    .join("; ");
}

export default peers;
