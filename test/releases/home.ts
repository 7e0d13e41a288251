import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { filesIn } from "../support/files.js";
import type { Machine } from "../support/machine.js";

/** For the HOME that it was made in. It is as long as any, so that SQLite's file stays sound. */
const STAND_IN = "/tmp/orcr-(home)";

/** What a process or a run of the program leaves, and no later one needs. */
const PASSING = /^(bin|cache|locks)\/|bell$|\.lock$|^orcr\.db-/;

export function saveHome(machine: Machine, folder: string) {
  for (const file of filesIn(machine.orcrHome).filter((path) => !PASSING.test(path))) {
    const content = readFileSync(join(machine.orcrHome, file), "latin1");
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), withStandIn(machine, content), "latin1");
  }
}

export function restoreHome(machine: Machine, folder: string) {
  for (const file of filesIn(folder)) {
    const content = withoutStandIn(machine, readFileSync(join(folder, file), "latin1"));
    machine.write(join(machine.orcrHome, file), Buffer.from(content, "latin1"), 0o600);
  }
}

export const withStandIn = ({ home }: Machine, text: string) => text.replaceAll(home, STAND_IN);
export const withoutStandIn = ({ home }: Machine, text: string) => text.replaceAll(STAND_IN, home);
