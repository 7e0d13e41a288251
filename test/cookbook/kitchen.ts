import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { compile } from "../sdk/program.js";
import type { MachineOptions, SpawnOptions } from "../support/machine.js";
import { createWorld, type World } from "../support/world.js";

export const LANGUAGES = ["sh", "mts"];

/** A prompt that contains the text is taken as the script, in the mock's directives. The first that fits counts. */
export type Cue = [text: string, script: string];

/** The mock reads its commands as JSON lines. This logs each prompt, and hands the mock the cue's script instead. */
const PROMPTER = `tee -a "$HOME/commands" | jq -c --unbuffered --slurpfile cues "$HOME/cues" '
  if .type != "send" then . else .message.text |= . as $prompt |
    first(($cues[0][] | select(.[0] as $text | $prompt | contains($text)) | .[1]), "@fail No cue for: " + $prompt)
  end' | node "$0"`;

/** A world whose agents, the mock or real CLIs, act on cues, so that recipes run with the prompts that readers see. */
export async function createKitchen(cues: Cue[], options: MachineOptions = {}) {
  const world = await createWorld(options);
  const heard: string[] = [];
  const recue = (next: Cue[]) => world.write("../cues", JSON.stringify(next));
  recue(cues);
  world.write("../commands", "");
  world.configure({
    ...options.config,
    providers: { mock: { command: ["bash", "-c", PROMPTER, `${world.stage}/dist/mock.cjs`] } },
  });
  world.model.intercept = ({ prompts, toolResults }) => {
    const prompt = prompts.pop() ?? "";
    if (toolResults.length === 0) heard.push(prompt);
    const cue = JSON.parse(world.read("../cues")).find(([text]: Cue) => prompt.includes(text));
    prompts.push(cue?.[1] ?? "@fail No cue.");
    return false;
  };
  return {
    ...world,
    recue,
    /** The prompts that agents have been given. */
    prompts(): string[] {
      const commands = world.read("../commands").split("\n").slice(0, -1);
      return [...heard, ...commands.flatMap((line) => JSON.parse(line).message?.text ?? [])];
    },
    argv: (recipe: string) => argvOf(world, recipe),
    cook: (recipe: string, args: string[] = [], spawn?: SpawnOptions) =>
      world.run([...argvOf(world, recipe), ...args], spawn).done,
    /** Commits these files, in a repository that the first call makes. */
    async commit(files: Record<string, string>) {
      for (const [name, content] of Object.entries(files)) world.write(name, content);
      const made = await world.sh(
        "git init -qb main . && git add -A && git -c user.name=a -c user.email=a@b commit -qm work",
      );
      expect(made.code).toBe(0);
    },
  };
}

/** The command that runs the very file in docs/cookbook, where the test's user can read it. */
function argvOf(world: World, recipe: string): string[] {
  const file = `docs/cookbook/${recipe}`;
  if (recipe.endsWith(".mts")) return ["node", compile(world, { entryPoints: [file] })];
  return [world.write(`../recipes/${recipe}`, readFileSync(file), 0o755)];
}
