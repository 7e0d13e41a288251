import { rmSync, statSync } from "node:fs";
import type { Environment } from "../environment.js";
import { writePrivateFile } from "../files.js";
import { ignoreErrors } from "../ignore-errors.js";
import { isObject, readJsonFile } from "../json/json.js";

const LIFETIME_MS = 3_600_000;

interface Question {
  /** Where the answer is kept. */
  file: string;
  /** What the answer depends on. Both are written to the file, which a sandbox can read. */
  key: string;
  /** Whether it is an answer, and worth keeping. A problem is not, since the user will fix it and ask again. */
  lasts(answer: unknown): boolean;
  refresh?: boolean;
}

/** Gives the answer of the past hour to a question that is slow to answer, or asks again. */
export async function remembered<Answer>(
  { file, key, lasts, refresh = false }: Question,
  ask: () => Answer | Promise<Answer>,
): Promise<Answer> {
  const kept = ignoreErrors(() => readJsonFile(file));
  const isCurrent = isObject(kept) && kept.key === key && Math.abs(Date.now() - Number(kept.at)) < LIFETIME_MS;
  if (isCurrent && !refresh && lasts(kept.answer)) return kept.answer as Answer;
  const answer = await ask();
  if (lasts(answer)) ignoreErrors(() => writePrivateFile(file, JSON.stringify({ key, at: Date.now(), answer })));
  else if (kept !== undefined) ignoreErrors(() => rmSync(file));
  return answer;
}

/** A key that changes when this program does, or when any program is put on the PATH or taken off it. */
export function installationKey(program: string, env: Environment): string {
  const changedAt = (path: string): number | undefined =>
    ignoreErrors(() => statSync(path, { throwIfNoEntry: false })?.ctimeMs);
  return JSON.stringify([program, ...(env.PATH ?? "").split(":")].map((path) => [path, changedAt(path)]));
}
