import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

/** On a busy machine every listing of /proc has new processes. */
const MAX_LISTINGS = 3;
const MAX_EXEC_MS = 1000;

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

interface Stat extends Pick<ProcessEntry, "parent" | "group" | "started"> {
  state: string;
  /** False for the kernel's own threads, and for a process that is exiting. */
  hasMemory: boolean;
  hasCode: boolean;
  hasEnvironment: boolean;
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
  for (let waitedMs = 0; ; waitedMs++) {
    const stat = statOf(pid);
    if (stat === null || stat.state === "Z" || Number(stat.started) < startedSince) return [];
    const environ = stat.hasMemory ? readProc(pid, "environ") : null;
    if (environ !== "" || waitedMs === MAX_EXEC_MS || !isChangingProgram(stat)) {
      const { parent, group, started } = stat;
      return [{ pid, parent, group, started, environment: environ ? environ.split("\0") : [] }];
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
  }
}

/** Whether an environment that reads as empty is only missing for the length of an exec. Some kernels can't tell. */
function isChangingProgram({ hasCode, hasEnvironment }: Stat): boolean {
  return hasEnvironment || (!hasCode && statOf(process.pid)?.hasCode === true);
}

function statOf(pid: number): Stat | null {
  const text = readProc(pid, "stat");
  if (!text) return null;
  // The program's name may itself hold spaces and brackets.
  const fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
  /** By its number in proc(5). */
  const field = (number: number): string => fields[number - 3] ?? "";
  return {
    state: field(3),
    parent: Number(field(4)),
    group: Number(field(6)),
    started: field(22),
    hasMemory: field(23) !== "0",
    hasCode: field(26) !== "0",
    hasEnvironment: field(50) !== field(51),
  };
}

function readProc(pid: number, file: string): string | null {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return null;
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
