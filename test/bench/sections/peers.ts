import { join, resolve } from "node:path";
import { reachable } from "../../support/stage.js";
import { type Bench, type Figure, interleave, ms, onMachine, ROUNDS, type Section } from "../measure.js";

const PROMPT = "@say pong";
const WIDTH = 20;
const UUID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/;

/** The peers set up no such bounds as orcr's default does, so the targets are for an orcr without them. */
const UNSANDBOXED = ["--permissions", "bypass"];

const CODEX_EXEC = ["codex", "exec", "--json", "--skip-git-repo-check"];
const SUBJECTS = [
  {
    provider: "claude",
    adapter: "claude-agent-acp",
    bare: ["claude", "--output-format", "json", "-p"],
    resume: (session: string) => ["claude", "--output-format", "json", "--resume", session, "-p"],
  },
  {
    provider: "codex",
    adapter: "codex-acp",
    bare: CODEX_EXEC,
    resume: (session: string) => [...CODEX_EXEC, "resume", session],
  },
];

const peers: Section = async function* (stage) {
  const folder = reachable(resolve("test/bench/peers"), join(stage, "peers"));
  const env = { CLAUDE_CODE_EXECUTABLE: join(stage, "programs/claude"), CODEX_PATH: join(stage, "programs/codex") };
  for (const subject of SUBJECTS) {
    yield* onMachine(stage, { programs: [subject.provider], env }, (bench) => compare(bench, subject, folder));
  }
};

async function* compare(bench: Bench, subject: (typeof SUBJECTS)[number], folder: string): AsyncIterable<Figure> {
  const { provider, adapter, bare, resume } = subject;
  const bin = join(folder, "node_modules/.bin");
  const acpx = [join(bin, "acpx"), "--agent", join(bin, adapter), "--format", "quiet"];
  const sdk = ["node", join(folder, `${provider}-sdk.mjs`)];
  const items = Array.from({ length: WIDTH }, (_, index) => `@say pong ${index}\n`).join("");
  const xargs = ["xargs", "-d", "\n", "-n", "1", "-P", String(WIDTH)];

  /** A contender counts only if the model saw each of its turns, and it printed the answer. */
  const turns = (count: number, argv: string[], input?: string) => async () => {
    bench.model.requests.length = 0;
    const stdout = await bench.exec(argv, input);
    if (!stdout.includes("pong") || bench.model.requests.length < count) throw new Error(`${argv}: ${stdout}`);
    return stdout;
  };
  const sessionOf = async (argv: string[]) => UUID.exec(await turns(1, argv)())?.[0] as string;
  const options = { between: bench.quiet };

  const first = await interleave(
    {
      N: bench.node,
      bare: turns(1, [...bare, PROMPT]),
      orcr: turns(1, ["orcr", "agent", "ask", ...UNSANDBOXED, PROMPT]),
      sandboxed: turns(1, ["orcr", "agent", "ask", PROMPT]),
      acpx: turns(1, [...acpx, "exec", PROMPT]),
      sdk: turns(1, [...sdk, "1", PROMPT]),
    },
    options,
  );
  yield* figures(`${provider}, one turn`, first, { overBare: 4, overAcpx: 3 });

  await bench.orcr("agent ask --gc never --name talk", ...UNSANDBOXED, PROMPT);
  await bench.orcr("agent ask --gc never --name sandboxed", PROMPT);
  await bench.exec([...acpx, "sessions", "new"]);
  const followUp = await interleave(
    {
      N: bench.node,
      bare: turns(1, [...resume(await sessionOf([...bare, PROMPT])), PROMPT]),
      orcr: turns(1, ["orcr", "agent", "resume", "talk", PROMPT]),
      sandboxed: turns(1, ["orcr", "agent", "resume", "sandboxed", PROMPT]),
      acpx: turns(1, [...acpx, "prompt", PROMPT]),
      sdk: turns(1, [...sdk, "1", PROMPT, await sessionOf([...sdk, "1", PROMPT])]),
    },
    options,
  );
  await bench.exec([...acpx, "sessions", "close"]);
  yield* figures(`${provider}, a follow-up`, followUp, {});

  const overItems = ["orcr", "fanout", "--path", "f", "--items", "-", "-p", "{item}"];
  const fanOut = await interleave(
    {
      bare: turns(WIDTH, [...xargs, ...bare], items),
      orcr: turns(WIDTH, [...overItems, ...UNSANDBOXED], items),
      sandboxed: turns(WIDTH, overItems, items),
      acpx: turns(WIDTH, [...xargs, ...acpx, "exec"], items),
      sdk: turns(WIDTH, [...sdk, String(WIDTH), PROMPT]),
    },
    { ...options, rounds: Math.ceil(ROUNDS / 10) },
  );
  const what = `${provider}, a fan-out of ${WIDTH}: time beside \`xargs -P\``;
  yield { what, value: fanOut.orcr / fanOut.bare, unit: "×", atMost: 1.25, detail: medians(fanOut) };
}

function figures(what: string, times: Record<string, number>, targets: { overBare?: number; overAcpx?: number }) {
  const { N, bare, orcr, sandboxed, acpx } = times;
  return [
    {
      what: `${what}: time above the bare CLI`,
      value: (orcr - bare) / N,
      unit: "N",
      atMost: targets.overBare,
      detail: medians(times),
    },
    { what: `${what}: what the default sandbox adds`, value: (sandboxed - orcr) / N, unit: "N" },
    { what: `${what}: speed beside acpx`, value: acpx / orcr, unit: "×", atLeast: targets.overAcpx },
  ];
}

function medians(times: Record<string, number>) {
  return Object.entries(times)
    .map(([name, time]) => `${name} ${ms(time)}`)
    .join("; ");
}

export default peers;
