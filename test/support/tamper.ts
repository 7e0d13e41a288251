import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Machine } from "./machine.js";

export interface Tampering {
  /** JavaScript that each of orcr's programs runs first. */
  prelude?: string;
  /** Replacements in the built code. Each must match somewhere. */
  edits?: [from: string | RegExp, to: string][];
}

/** Gives the machine a copy of orcr of its own, with changes, so that the product needs no hooks for tests. */
export function installTampered({ stage, home, orcrHome, bin }: Machine, tampering: Tampering) {
  const root = join(home, "installed");
  // Its code must stay out of the cache that other machines share.
  for (const old of [root, join(bin, "orcr"), join(orcrHome, "cache/code")])
    rmSync(old, { recursive: true, force: true });
  copyTampered(stage, root, tampering);
  symlinkSync(join(root, "dist/orcr.cjs"), join(bin, "orcr"));
}

/** Copies the stage's built files to `dist` in `root`, with changes. */
export function copyTampered(stage: string, root: string, { prelude = "", edits = [] }: Tampering) {
  cpSync(join(stage, "dist"), join(root, "dist"), { recursive: true });
  symlinkSync(join(stage, "node_modules"), join(root, "node_modules"));
  for (const name of readdirSync(join(root, "dist")).filter((file) => file.endsWith(".cjs")))
    rewrite(join(root, "dist", name), (code) => code.replace(/^#!.*\n.*\n/, (shebang) => `${shebang};{${prelude}}\n`));
  const unused = edits.filter((edit) => !rewrite(join(root, "dist/chunks.txt"), (code) => code.replace(...edit)));
  if (unused.length > 0) throw new Error(`The built code has no ${unused.map(([from]) => from).join(", ")}`);
}

function rewrite(file: string, change: (text: string) => string) {
  const before = readFileSync(file, "utf8");
  const after = change(before);
  writeFileSync(file, after);
  return after !== before;
}
