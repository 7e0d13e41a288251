import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { compile } from "../sdk/program.js";
import { type MachineOptions, RIGS, type SpawnOptions } from "../support/machine.js";
import { withStore } from "../support/store.js";
import { createWorld, type World } from "../support/world.js";

export const LANGUAGES = ["sh", "mts"];

/** A prompt that contains the text is taken as the script, in the mock's directives. The first that fits counts. */
export type Cue = [text: string, script: string];

/**
 * A world whose agents act on cues, so that recipes run with the prompts that readers see. They are the real CLIs if
 * `programs` has any, and otherwise the mock under ORCR_MOCK_SCRIPT.
 */
export async function createKitchen(cues: Cue[], options: MachineOptions = {}) {
  const world = await createWorld(options);
  function recue(next: Cue[]) {
    cues = next;
    world.write("../cues.json", JSON.stringify(cues.map(([text, reply]) => ({ match: `\\Q${text}\\E`, reply }))));
  }
  recue(cues);
  if (!RIGS.some(({ provider }) => options.programs?.includes(provider)))
    world.env.ORCR_MOCK_SCRIPT = `${world.home}/cues.json`;
  world.model.intercept = ({ prompts }) => {
    const prompt = prompts.pop() ?? "";
    prompts.push(cues.find(([text]) => prompt.includes(text))?.[1] ?? "@fail No cue.");
    return false;
  };
  return {
    ...world,
    recue,
    /** The prompts that agents have been given. */
    prompts: () =>
      withStore(world, (store) =>
        store.prepare("SELECT text FROM inputs WHERE state = 'confirmed' ORDER BY id").pluck().all(),
      ) as string[],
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
