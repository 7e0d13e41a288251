import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

/** A busy machine has new processes in every one. */
const MAX_LISTINGS = 3;

export interface ProcessEntry {
  pid: number;
  parent: number;
  /** The session on Linux, the process group on macOS. */
  group: number;
  /** With the pid, tells this process from a later one. */
  started: string;
  /** `NAME=value` entries. Empty for another user's process. */
  environment: string[];
}

/** Living processes, or only `pid`. Zombies are left out. */
export function readProcessTable(pid?: number): ProcessEntry[] {
  if (process.platform !== "linux") return fromPs(pid);
  return pid === undefined ? allFromProc(0) : fromProc(pid);
}

/** The same, but on Linux without the processes that are older than this one, which are most of the work. */
export function readYoungerProcesses(): ProcessEntry[] {
  if (process.platform !== "linux") return fromPs();
  return allFromProc(Number(fromProc(process.pid)[0]?.started ?? 0));
}

/** A process can fork and exit between the listing and its reading, as a daemon does, so this lists again. */
function allFromProc(startedSince: number): ProcessEntry[] {
  const entries: ProcessEntry[] = [];
  const listed = new Set<string>();
  for (let round = 0; round < MAX_LISTINGS; round++) {
    const fresh = readdirSync("/proc").filter((name) => !listed.has(name));
    if (fresh.length === 0) break;
    for (const name of fresh) listed.add(name);
    for (const pid of fresh.map(Number).filter(Number.isInteger)) entries.push(...fromProc(pid, startedSince));
  }
  return entries;
}

function fromProc(pid: number, startedSince = 0): ProcessEntry[] {
  const stat = readProc(pid, "stat");
  // The fields that follow the program's name, which may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ", 20);
  const [state, parent, , session] = fields;
  const started = fields[19] ?? "";
  if (stat === "" || state === "Z" || Number(started) < startedSince) return [];
  const environment = readProc(pid, "environ").split("\0");
  return [{ pid, parent: Number(parent), group: Number(session), started, environment }];
}

function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

function fromPs(only?: number): ProcessEntry[] {
  const which = only === undefined ? ["-A"] : ["-p", String(only)];
  const { stdout } = spawnSync("/bin/ps", [...which, "-Eww", "-o", "pid=,ppid=,pgid=,state=,lstart=,command="], {
    encoding: "utf8",
    maxBuffer: 2 ** 28,
    env: { LC_ALL: "C" },
  });
  return (stdout ?? "").split("\n").flatMap((line) => {
    const [pid, parent, group, state, ...rest] = line.trim().split(/\s+/);
    if (!state || state.startsWith("Z")) return [];
    const started = rest.slice(0, 5).join(" ");
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), started, environment: rest.slice(5) }];
  });
}
