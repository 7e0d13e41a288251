import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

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
  return (pid === undefined ? allPids() : [pid]).flatMap((one) => fromProc(one));
}

/** The same, but on Linux without the processes that are older than this one, which are most of the work. */
export function readYoungerProcesses(): ProcessEntry[] {
  if (process.platform !== "linux") return fromPs();
  const since = Number(fromProc(process.pid)[0]?.started ?? 0);
  return allPids().flatMap((pid) => fromProc(pid, since));
}

function allPids(): number[] {
  return readdirSync("/proc").map(Number).filter(Number.isInteger);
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
