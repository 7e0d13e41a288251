import { rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createMachine } from "../../test/support/machine.js";
import { buildStage } from "../../test/support/stage.js";
import { openTerminal, type Terminal, untilShown } from "../../test/support/terminal.js";
import { type Frame, toAnimatedSvg } from "./svg.js";

// Remakes docs/recording.svg: commands are typed into a real terminal, where orcr runs the real Claude Code and Codex
// against the scripted model.

const SIZE = { width: 92, height: 23 };
/** How long each kind of frame is shown. The real times depend on the machine, and on a model that answers at once. */
const SECONDS = { word: 0.12, progress: 0.5, result: 2.5, end: 10 };

const PROJECT = `
set -e
mkdir src
echo 'export var total = (prices) => prices.reduce((a, b) => a + b, 0);' > src/cart.mjs
echo 'var count = 0; export var nextId = () => ++count;' > src/ids.mjs
echo 'export var withTax = (price) => price * 1.2;' > src/tax.mjs
echo 'import { nextId } from "./src/ids.mjs"; nextId();' > test.mjs
echo '{"scripts": {"test": "node test.mjs"}}' > package.json
git init -q -b main && git add . && git -c user.name=a -c user.email=a@b commit -qm Start
`;

/** What the model does with the first of these texts that its prompt contains. The check catches the `const` in ids.mjs. */
const CUES = [
  ["Review", "@say All three are safe. Only count is ever reassigned, and it is a let."],
  ["was rejected", "@sh sed -i 's/const count/let count/' src/ids.mjs && echo 'The test failed, so count is a let.'"],
  ...["cart", "ids", "tax"].map((name) => [
    `src/${name}`,
    `@sh sed -i 's/var /const /g' src/${name}.mjs && echo 'It uses const now.'`,
  ]),
];

const COMMANDS = [
  `# Claude edits each file in a worktree of its own, and a failed test goes back to it.
ls src/* | orcr fanout -a claude --items - --path fix --worktree --check 'npm test' \\
"Replace var with const or let in {item}"`,
  `# Codex reviews what really changed.
orcr agent ask -a codex --name review --with-changes 'fix/*' "Review these patches"`,
  `# Each patch is merged only if the tests pass on the result.
orcr agent land 'fix/*' --check 'npm test'`,
];

const frames: Frame[] = [];

async function capture(terminal: Terminal, seconds: number) {
  const styled = await terminal.styled();
  const last = frames.at(-1);
  if (last?.capture === styled) last.seconds = Math.max(last.seconds, seconds);
  else frames.push({ capture: styled, seconds });
}

async function play(terminal: Terminal, command: string) {
  for (const piece of command.match(/^#.*\n|\S+\s?/gm) ?? []) {
    await terminal.type(piece);
    await sleep(100);
    await capture(terminal, piece.startsWith("#") ? SECONDS.progress : SECONDS.word);
  }
  await terminal.keys("Enter");
  for (const deadline = Date.now() + 120_000; !(await terminal.screen()).endsWith("\n$"); await sleep(200)) {
    if (Date.now() > deadline) throw new Error(`The command never ended:\n${await terminal.screen()}`);
    await capture(terminal, SECONDS.progress);
  }
  await capture(terminal, SECONDS.result);
}

const stage = buildStage();
const machine = await createMachine(stage, { programs: ["claude", "codex"], config: { terminal_format: "text" } });
machine.model.intercept = ({ prompts }) => {
  const prompt = prompts.pop() ?? "";
  prompts.push(CUES.find(([text]) => prompt.includes(text))?.[1] ?? "@fail No cue.");
  return false;
};
try {
  const { code, stderr } = await machine.sh(PROJECT);
  if (code !== 0) throw new Error(stderr);
  const terminal = await openTerminal(machine, SIZE);
  // Commands are cyan: the prompt turns the colour on, and PS0 turns it off before they run.
  await terminal.enter(String.raw`PS1='\[\e[36m\]$ ' PS2='\[\e[36m\]    ' PS0='\e[0m'`);
  // A blank line follows each command, but not a comment.
  await terminal.enter(`PROMPT_COMMAND='[[ $(history 1) == *" # "[A-Z]* ]] || echo'; echo "set up: $?"`);
  await untilShown(terminal, "set up: 0");
  await terminal.keys("C-l");
  for (const command of COMMANDS) await play(terminal, command);
  await capture(terminal, SECONDS.end);
  const screen = await terminal.screen();
  if (screen.match(/ (completed|landed)\b/g)?.length !== 7) throw new Error(`Something failed:\n${screen}`);
  const svg = toAnimatedSvg({ title: "A fan-out on Claude Code, reviewed by Codex and landed", ...SIZE }, frames);
  if (svg.includes("/tmp/")) throw new Error("The recording shows a path of this machine.");
  writeFileSync("docs/recording.svg", svg);
} finally {
  machine.destroy();
  rmSync(stage, { recursive: true });
}
