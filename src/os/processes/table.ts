import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { ignoreErrors } from "../ignore-errors.js";
import { runProgramSync } from "../run.js";
import { sleepSync } from "../time.js";

/** Elsewhere, which is macOS, the table comes from `ps`. */
const HAS_PROC = process.platform === "linux";
/** On a busy machine every listing of /proc has new processes. */
const MAX_LISTINGS = 3;
const MAX_EXEC_MS = 1000;
/** The parent of the kernel's threads, outside a container. */
const KTHREADD = 2;
const PF_KTHREAD = 0x200000;

/** Names one process for good, although its pid is reused. */
export interface ProcessId {
  pid: number;
  /** Its start time, as one word. */
  started: string;
}

export interface ProcessEntry extends ProcessId {
  parent: number;
  session: number;
  /** The name of its program. */
  name: string;
  /**
   * `NAME=value` entries, of which another user's process shows none. Nor does one of Apple's programs on macOS. There
   * the list also has the process's arguments, since `ps` doesn't say where those end.
   */
  environment: string[];
}

interface Stat extends Pick<ProcessEntry, "parent" | "session" | "name"> {
  /** When it started, counted from the boot. */
  startTicks: number;
  state: string;
  isKernelThread: boolean;
  /** False for the kernel's own threads, and for a process that is exiting. */
  hasMemory: boolean;
  hasCode: boolean;
  hasEnvironment: boolean;
}

/** Living processes, or only `pid`. Zombies are left out, and the kernel's threads may be. */
export function readProcessTable(pid?: number): ProcessEntry[] {
  if (!HAS_PROC) return fromPs(pid);
  return pid === undefined ? allFromProc(0) : fromProc(pid);
}

/** Undefined if it has ended. */
export function findProcess({ pid, started }: ProcessId): ProcessEntry | undefined {
  return readProcessTable(pid).find((entry) => entry.started === started);
}

/** Living processes, but on Linux without those older than this one, which take most of the time to read. */
export function readYoungerProcesses(): ProcessEntry[] {
  return HAS_PROC ? allFromProc(statOf(process.pid)?.startTicks ?? 0) : fromPs();
}

export function variableOf({ environment }: ProcessEntry, name: string): string | undefined {
  return environment.find((variable) => variable.startsWith(`${name}=`))?.slice(name.length + 1);
}

export function variablesOf({ environment }: ProcessEntry): [name: string, value: string][] {
  return environment.flatMap((entry) => {
    const at = entry.indexOf("=");
    return at > 0 ? [[entry.slice(0, at), entry.slice(at + 1)]] : [];
  });
}

/** The command lines of those that are still there. */
export function commandsOf(pids: number[]): { pid: number; command: string }[] {
  const commandOf = (pid: number): string =>
    HAS_PROC ? (readProc(pid, "cmdline") ?? "") : ps("-ww", "-p", String(pid), "-o", "command=");
  return pids
    .map((pid) => ({ pid, command: commandOf(pid).replaceAll("\0", " ").trim() }))
    .filter(({ command }) => command !== "");
}

/** A process can fork and exit between the listing and its reading, as a daemon does, so this lists again. */
function allFromProc(startedSince: number): ProcessEntry[] {
  const entries: ProcessEntry[] = [];
  const listed = new Set(kernelThreads());
  for (let round = 0; round < MAX_LISTINGS; round++) {
    const fresh = readdirSync("/proc").filter((name) => !listed.has(name));
    if (fresh.length === 0) break;
    for (const name of fresh) listed.add(name);
    for (const pid of fresh.map(Number).filter(Number.isInteger)) entries.push(...fromProc(pid, startedSince));
  }
  return entries;
}

/** On a quiet machine they are most of /proc. Some kernels can't list them. */
function kernelThreads(): string[] {
  if (!statOf(KTHREADD)?.isKernelThread) return [];
  return readProc(KTHREADD, `task/${KTHREADD}/children`)?.split(" ") ?? [];
}

function fromProc(pid: number, startedSince = 0): ProcessEntry[] {
  for (let waitedMs = 0; ; waitedMs++) {
    const stat = statOf(pid);
    if (stat === null || stat.state === "Z" || stat.startTicks < startedSince) return [];
    const environ = stat.hasMemory ? readProc(pid, "environ") : null;
    if (environ !== "" || waitedMs === MAX_EXEC_MS || !isChangingProgram(stat)) {
      const { parent, session, name, startTicks } = stat;
      const started = `${bootId()}+${startTicks}`;
      return [{ pid, parent, session, name, started, environment: environ ? environ.split("\0") : [] }];
    }
    sleepSync(1);
  }
}

let knownBootId: string | undefined;

/** After a restart another process may have the same pid and the same count of ticks. */
function bootId(): string {
  knownBootId ??= ignoreErrors(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8").slice(0, 8)) ?? "";
  return knownBootId;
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
    isKernelThread: (Number(field(9)) & PF_KTHREAD) !== 0,
    parent: Number(field(4)),
    session: Number(field(6)),
    name: text.slice(text.indexOf("(") + 1, text.lastIndexOf(")")),
    startTicks: Number(field(22)),
    hasMemory: field(23) !== "0",
    // It is 1 where the kernel withholds the address, as it may for a moment of an exec.
    hasCode: Number(field(26)) > 1,
    hasEnvironment: field(50) !== field(51),
  };
}

function readProc(pid: number, file: string): string | null {
  return ignoreErrors(() => readFileSync(`/proc/${pid}/${file}`, "utf8")) ?? null;
}

function fromPs(only?: number): ProcessEntry[] {
  const which = only === undefined ? ["-A"] : ["-p", String(only)];
  return parsePs(ps(...which, "-Eww", "-o", "pid=,ppid=,pgid=,state=,lstart=,command="));
}

/** macOS's ps shows only who leads a session. Others get their parent's, and orphans their process group instead. */
export function parsePs(listing: string): ProcessEntry[] {
  const rows = listing.split("\n").map((line) => line.trim().split(/\s+/));
  const byPid = new Map(rows.map((row) => [row[0], row]));
  const sessionOf = ([pid, parent = "", group, state]: string[]): number => {
    const above = Number(parent) > 1 && byPid.get(parent);
    return state?.includes("s") ? Number(pid) : above ? sessionOf(above) : Number(group);
  };
  return rows.flatMap((row) => {
    const [pid, parent, , state, ...rest] = row;
    if (!state || state.startsWith("Z")) return [];
    const [started, environment] = [rest.slice(0, 5).join("-"), rest.slice(5)];
    const name = basename(environment[0] ?? "");
    return [{ pid: Number(pid), parent: Number(parent), session: sessionOf(row), name, started, environment }];
  });
}

function ps(...args: string[]): string {
  // Start times are printed in the local zone, which changes as a laptop travels. In another locale than a UTF-8 one,
  // every byte above 127 would be escaped.
  return runProgramSync(["/bin/ps", ...args], { TZ: "UTC0", LC_CTYPE: "UTF-8" }).stdout;
}
