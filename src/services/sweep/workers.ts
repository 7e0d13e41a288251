import { rmSync, statSync } from "node:fs";
import type { Failure } from "../../contract/errors.js";
import { redact } from "../../core/secrets/redaction.js";
import type { Tx } from "../../core/transaction/tx.js";
import { namesIn, readOwnFile, writePrivateFile } from "../../os/files.js";
import type { Home } from "../../os/home.js";
import { isInRole } from "../../os/process-family.js";
import { readProcessTable } from "../../os/process-table.js";

// Node writes a crash's stack to stderr, also when it can't load orcr or runs out of memory. The stderr of a runner or
// a supervisor is a file, named for its launch.

/** For a process that has yet to claim its work. Node may also have written no more than a warning. */
export function crashedAtStart(home: Home, launch: string, role: string): boolean {
  if (!statSync(home.stderrFile(launch), { throwIfNoEntry: false })?.size) return false;
  return !readProcessTable().some((entry) => isInRole(entry, role));
}

/** If the launch has left a stack, keeps that for as long as its agent or run, and has the failure name it. */
export function withCrashFile(tx: Tx, launch: string, nodeId: string, failure: Failure): Failure {
  const stack = readOwnFile(tx.home.stderrFile(launch));
  if (!stack) return failure;
  const crash_file = tx.home.lastingFile("crashes", nodeId);
  writePrivateFile(crash_file, (readOwnFile(crash_file) ?? "") + redact(tx, nodeId, stack).value);
  rmSync(tx.home.stderrFile(launch), { force: true });
  const message = `${failure.message} orcr crashed, and its stack is in ${crash_file}`;
  return { ...failure, message, details: { ...failure.details, crash_file } };
}

export function forgetStrayStderr({ home, store, discards }: Tx): void {
  const live = [...store.attempts.open().map(({ id }) => id), ...store.runs.supervised().map(({ launch }) => launch)];
  const stray = namesIn(home.stderrFile("")).filter((launch) => !live.includes(launch));
  discards.push(...stray.map((launch) => home.stderrFile(launch)));
}
