import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { namesIn } from "../files.js";
import type { Home } from "../home.js";
import { ignoreErrors } from "../ignore-errors.js";
import { findProcess, type ProcessEntry, type ProcessId } from "./table.js";

// orcr knows a launch's processes by a variable, but macOS hides the environment of Apple's programs, such as /bin/sh,
// and any process can clear its own. So the variable is also recorded under the process's pid and start time, as the
// name of an empty file. Whoever cleans up after a crash reads those too.

const FOLDER = "processes";

interface ProcessRecord extends ProcessId {
  /** As `NAME=value`. */
  variable: string;
}

/** The records that this process has made. They serve it even if their files can't be written. */
const ownRecords = new Set<string>();

export function addRecord(home: Home, id: ProcessId, variable: string): void {
  const name = nameOf({ ...id, variable });
  ownRecords.add(name);
  // Not recursive, since asking a provider for its version must not create ORCR_HOME.
  ignoreErrors(() => mkdirSync(home.path(FOLDER), 0o700));
  ignoreErrors(() => writeFileSync(home.path(FOLDER, name), "", { mode: 0o600 }));
}

export function removeRecord(home: Home, record: ProcessRecord): void {
  const name = nameOf(record);
  ownRecords.delete(name);
  ignoreErrors(() => rmSync(home.path(FOLDER, name)));
}

export function readRecords(home: Home): ProcessRecord[] {
  const stored = ignoreErrors(() => namesIn(home.path(FOLDER))) ?? [];
  return [...new Set([...ownRecords, ...stored])].map((name) => {
    const [pid, started = "", variable = ""] = name.split(" ");
    return { pid: Number(pid), started, variable };
  });
}

export function isRecordOf({ pid, started }: ProcessEntry, record: ProcessRecord): boolean {
  return record.pid === pid && record.started === started;
}

/** Deletes what a crash or a restart has left. */
export function removeDeadRecords(home: Home): void {
  for (const record of readRecords(home)) if (!findProcess(record)) removeRecord(home, record);
}

function nameOf({ pid, started, variable }: ProcessRecord): string {
  return `${pid} ${started} ${variable}`;
}
