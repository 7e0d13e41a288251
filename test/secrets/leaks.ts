import { join } from "node:path";
import { readOwnFile } from "../../src/os/files.js";
import { filesIn } from "../support/files.js";
import type { Machine } from "../support/machine.js";

/** orcr's files that hold any of these texts. The mock's transcripts and logs are a provider's, and don't count. */
export function filesWith({ orcrHome }: Pick<Machine, "orcrHome">, ...texts: string[]) {
  const files = filesIn(orcrHome).filter((file) => !/\.jsonl$|tui\.log$|^cache\//.test(file));
  return files.filter((file) => texts.some((text) => readOwnFile(join(orcrHome, file))?.includes(text)));
}
