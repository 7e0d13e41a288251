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
  const pids = pid === undefined ? readdirSync("/proc").map(Number).filter(Number.isInteger) : [pid];
  return pids.flatMap(fromProc);
}

function fromProc(pid: number): ProcessEntry[] {
  const stat = readProc(pid, "stat");
  // The fields that follow the program's name, which may itself hold spaces and brackets.
  const [state, parent, , session, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (stat === "" || state === "Z") return [];
  const environment = readProc(pid, "environ").split("\0");
  return [{ pid, parent: Number(parent), group: Number(session), started: rest[15] ?? "", environment }];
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
