import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { loadAllVerbs } from "../../src/verbs/catalog/index.js";
import { commandsOf } from "../../src/verbs/shared/completion/commands.js";
import { FILE_KEYS } from "../../src/verbs/shared/stdin.js";
import { expectGolden } from "../support/golden.js";
import { takeSeat } from "../support/seat.js";
import { PROMPT } from "../support/terminal.js";
import { createWorld } from "../support/world.js";

const LOAD = {
  bash: 'eval "$(orcr completion bash)"',
  zsh: 'autoload compinit; compinit -u -D; eval "$(orcr completion zsh)"',
};

async function shellWith(shell: "bash" | "zsh", load = LOAD[shell]) {
  const world = await createWorld();
  const seat = await takeSeat(world, { shell, width: 160, height: 60 });
  await seat.enter(`${load}; echo loaded $?`);
  await seat.sees("loaded 0");
  let count = 0;
  /** The line after a tab. The mark is typed behind it, so it shows only once the shell has done completing. */
  async function complete(typed: string) {
    const mark = `#${++count}#`;
    await seat.type(`\x15\x0c${typed}\t${mark}`);
    await seat.sees(mark);
    const line = (await seat.screen()).split("\n").find((one) => one.includes(mark)) as string;
    return line.slice(PROMPT.length + 1, line.indexOf(mark)).trimEnd();
  }
  return { world, seat, complete };
}

describe.each(["bash", "zsh"] as const)("in %s", (shell) => {
  test("it completes verbs, flags, choices, files and what orcr knows by name", async () => {
    const { world, complete } = await shellWith(shell);
    world.write("my prompt.md", "");
    world.write("sources.txt", "");
    world.write("source_tree/file", "");
    await world.ok("agent ask --gc never --path review/auth", '"ref":"/review/another"');
    await world.ok("workflow run audit -- true");
    await world.ok("loop create nightly", "0 3 1 1 *", "--", "true");
    world.onCleanUp(() => world.ok("loop rm nightly"));
    const { ref } = (await world.ok("workflow inspect audit")).run;
    const completions = {
      "orcr comp": "orcr completion",
      "orcr --ver": "orcr --version",
      "orcr completion z": "orcr completion zsh",
      "orcr agent insp": "orcr agent inspect",
      "orcr agent ask --fail-b": "orcr agent ask --fail-blocked",
      "orcr agent ask --permissions rea": "orcr agent ask --permissions read_only",
      "orcr agent ask --env A=b:c --gc=nev": "orcr agent ask --env A=b:c --gc=never",
      "orcr agent ask -a cod": "orcr agent ask -a codex",
      "orcr agent ls --status bl": "orcr agent ls --status blocked",
      "orcr agent ask --prompt-file my": "orcr agent ask --prompt-file my\\ prompt.md",
      "orcr agent ask --schema=sources": "orcr agent ask --schema=sources.txt",
      "orcr agent ask --cwd sou": "orcr agent ask --cwd source_tree/",
      "orcr agent send --now --wait 5s rev": "orcr agent send --now --wait 5s review/auth",
      "orcr agent kill other /rev": "orcr agent kill other /review/auth",
      "orcr fanout --items sources": "orcr fanout --items sources.txt",
      "orcr workflow resume /audit/": `orcr workflow resume ${ref}`,
      "orcr loop run start ni": "orcr loop run start nightly",
      "orcr config get max_li": "orcr config get max_live",
    };
    for (const [typed, completed] of Object.entries(completions)) expect(await complete(typed)).toBe(completed);
    for (const typed of [
      "orcr agent ask --model my",
      "orcr agent send review/auth rev",
      "orcr nonsense ag",
      "orcr loop rm au",
    ])
      expect(await complete(typed)).toBe(typed);
  });

  test("every verb of the contract is in the script, with each of its flags", async () => {
    const world = await createWorld();
    const { verbs } = JSON.parse(readFileSync("contract/commands.json", "utf8"));
    const list = shell === "bash" ? "$flags" : "$specs";
    const asked = verbs.map(({ name }) => `_orcr_command '${name}' && printf '%s ' ${list}; echo`).join("\n");
    const script = `compdef() { :; }; eval "$(orcr completion ${shell})"\n${asked}`;
    const { stdout, stderr } = await world.run([shell, "-c", script]).done;
    expect(stderr).toBe("");
    const lines = stdout.split("\n");
    for (const [at, { flags }] of verbs.entries()) for (const flag of flags) expect(lines[at]).toContain(flag);
  });
});

test("every flag and argument that names a file is offered files", async () => {
  const keys = [...FILE_KEYS, "out", "file"];
  const named = commandsOf(await loadAllVerbs())
    .flatMap(({ words, options, positionals }) => [...options, ...positionals].map((one) => ({ words, ...one })))
    .filter(({ words, key, offer }) => offer !== null && words !== "contract" && keys.includes(key));
  expect(named.map(({ key }) => key)).toEqual(expect.arrayContaining(FILE_KEYS));
  expect(named.filter(({ offer }) => offer !== "files").map(({ words, key }) => `${words} ${key}`)).toEqual([]);
});

test("zsh loads it from fpath too, and says what each verb and flag is for", async () => {
  const install = "orcr completion zsh > _orcr; fpath+=$PWD; autoload compinit; compinit -u -D";
  const { seat } = await shellWith("zsh", install);
  await seat.type("orcr agent \t");
  await seat.sees(/interrupt +-- End an agent's turn/);
  await seat.type("ask --m\t");
  await seat.sees(/--mcp-config +-- A file of \{"mcpServers": \{…\}\}/);
});

test("another shell is refused, with those that there are", async () => {
  const world = await createWorld();
  const { envelope } = await world.fails("invalid_input", "completion fish");
  await expectGolden(world, "completion.json", envelope);
});
