import { expect, test } from "vitest";
import { expectGolden } from "../support/golden.js";
import { createWorld } from "../support/world.js";

test("a slip gets the step that mends it, and a wild guess gets no suggestion", async () => {
  const world = await createWorld();
  const hints = {
    "agnet ask hi": "Did you mean `orcr agent ask`?",
    "agent aks hi": "Did you mean `orcr agent ask`?",
    "ask hi": "Did you mean `orcr agent ask`?",
    "agent list": "Did you mean `orcr agent ls`?",
    "stop a": "Did you mean `orcr agent kill`?",
    "workflow kill a": "Did you mean `orcr workflow stop`?",
    "skill instal": "Did you mean `orcr skill install`?",
    "loop run explode": "`orcr loop run --help` lists the verbs.",
    "agent ask --modle x hi": "Did you mean --model?",
    "agent ask -m x hi": "Did you mean --model?",
    "agent ask --budget 5 hi": "Did you mean --max-budget-usd?",
    "agent ask --provider codex hi": "Did you mean --agent?",
    "agent ask --max-turns 3 hi": "Did you mean --max-iterations?",
    "agent ask --read-only hi": "Did you mean --permissions read_only?",
    "fanout --dry-run": "To try a command with no tokens, set",
    "-p hi": "To ask an agent: `orcr agent ask -p PROMPT`.",
    "agent ask -x": "If it belongs to the prompt, put -- before that.",
    "workflow run w ls -z": "If it belongs to the command, put -- before that.",
    "agent kill a --force": "Usage: orcr agent kill",
    "contract agent ask": "It takes only flags.",
  };
  for (const [words, hint] of Object.entries(hints)) {
    expect((await world.fails("usage", words)).error.hint.slice(0, hint.length), words).toBe(hint);
  }
  expect((await world.fails("usage", "ask hi")).error.message).toBe('There is no verb "ask".');
  expect((await world.fails("invalid_input", "workflow run ./audit.sh")).error.hint).toContain("[-- COMMAND…]");
});

test("a wrong command line has its code and a hint, on stdout and on stderr", async () => {
  const world = await createWorld();
  const codes = {
    "": "usage",
    agent: "usage",
    "agent ask": "usage",
    "agent wait": "usage",
    "agent ask two words": "usage",
    "agent ask hi --name": "usage",
    "agent ask hi --name a --name b": "usage",
    "agent ask hi --name a --path b": "usage",
    "agent logs a --wait 5s": "usage",
    "agent logs a --screen --tail 1": "usage",
    "agent wait a --wait 5s --timeout 9s": "usage",
    "workflow logs w --wait 5s": "usage",
    "loop logs l --wait 5s": "usage",
    "contract --verb tick --schema event": "usage",
    "agent ask hi --timeout 30": "invalid_input",
    "agent ask hi --timeout soon": "invalid_input",
    "agent ask hi --permissions all": "invalid_input",
    "agent ask hi --env ORCR_ID=x": "invalid_input",
    "agent ask hi --cwd missing": "invalid_input",
    "agent ask --prompt-file missing": "invalid_input",
    "agent ls --limit 0": "invalid_input",
  };
  for (const [words, code] of Object.entries(codes)) {
    const { error, stderr } = await world.orcr(words);
    expect(stderr, words).toBe(`orcr: ${code}: ${error.message}\norcr: hint: ${error.hint}\n`);
  }
});

test("--help has examples and the providers, and --version the version", async () => {
  const world = await createWorld();
  const print = async (words) => (await world.start(words).done).stdout;
  expect(await print("--help")).toMatch(/Examples:.*agent ask.*Providers.*claude, codex/s);
  expect(await print("agent --help")).toMatch(/^Verbs:\n {2}agent /);
  expect(await print("loop --help")).not.toContain("Providers");
  expect(await print("agent ask --help")).toMatch(/--prompt-file FILE\n.*--model MODEL\n.*Providers/s);
  await expectGolden(world, "help.txt", await print("agent wait --help"));
  expect(await print("help agent wait")).toBe(await print("agent wait -h"));
  expect(await print("--version")).toMatch(/^\d+\.\d+\.\d+\n$/);
});

test("clipanion's DEBUG_CLI puts nothing ahead of the envelope", async () => {
  const world = await createWorld({ env: { DEBUG_CLI: "1" } });
  expect(JSON.parse((await world.start("agent ls --all").done).stdout).ok).toBe(true);
});
