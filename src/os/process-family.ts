import { setTimeout as sleep } from "node:timers/promises";
import { ROLE_VARIABLE } from "./detach.js";
import { type ProcessEntry, readProcessTable, readYoungerProcesses } from "./process-table.js";
import { inSharedTmux } from "./shared-tmux.js";
import { backOff } from "./time.js";

const GRACE_MS = 500;
const GIVE_UP_MS = 5000;

/** Every provider gives each tool call a session of its own, and shares its own with its helpers and MCP servers. */
type Part = "all" | "provider" | "tools";

interface Options {
  /** It runs in a person's own terminal, whose session is theirs: only one that a member leads is its own. */
  guest?: boolean;
  /** This process started the first member, so none is older than it. */
  startedHere?: boolean;
  /** Tells, by the names of its variables, a process in a session of its own that is still the provider's. */
  isHelper?: ((has: (variable: string) => boolean) => boolean) | undefined;
}

/**
 * The processes that carry a variable with a unique value, their descendants, and whatever shares a session with
 * one of those, which finds a tool that cleared its environment. A recorded pid is never enough to be signalled.
 */
export class ProcessFamily {
  private readonly mark: string;
  private readonly seen = new Set<string>();
  /** The provider's sessions: those of its errands, and of the members that are orcr's own or that it started. */
  private readonly launched = new Set<number>();

  constructor(
    variable: string,
    value: string,
    private readonly options: Options = {},
  ) {
    this.mark = `${variable}=${value}`;
  }

  /** Remembers the members, so that those who lose their parent later are still known. */
  scan(part: Part = "all"): ProcessEntry[] {
    const table = this.options.startedHere ? readYoungerProcesses() : readProcessTable();
    const isMarked = (entry: ProcessEntry): boolean => entry.environment.includes(this.mark);
    // orcr's own processes, such as a child agent's runner, belong to no one else's family.
    const others = table.filter((entry) => isMarked(entry) || !isOrcrs(entry));
    const kin = this.withKin(others, (entry) => isMarked(entry) || this.seen.has(identityOf(entry)));
    const bystanders = new Set(this.withKin(kin, inSharedTmux(kin)));
    const members = kin.filter((entry) => !bystanders.has(entry) && entry.pid !== process.pid);
    const orcrs = new Set(table.filter(isOrcrs).map(({ pid }) => pid));
    for (const entry of members) {
      this.seen.add(identityOf(entry));
      const isHelper = this.options.isHelper?.((name) => entry.environment.some((one) => one.startsWith(`${name}=`)));
      if (isHelper || orcrs.has(entry.pid) || orcrs.has(entry.parent)) this.launched.add(entry.group);
    }
    return members.filter(({ group }) => part === "all" || this.launched.has(group) === (part === "provider"));
  }

  /** Resolves when no member is left, or to false if some can't be killed. */
  stop(graceMs = GRACE_MS): Promise<boolean> {
    return this.end("all", graceMs);
  }

  stopTools(): Promise<boolean> {
    return this.end("tools", GRACE_MS);
  }

  /** Gives it no chance to stop its tools. */
  killProvider(): Promise<boolean> {
    return this.end("provider", 0);
  }

  private async end(part: Part, graceMs: number): Promise<boolean> {
    const start = performance.now();
    // Only a parent is told of a death, so this has to look, less often as it goes on.
    const pause = backOff(2, 100);
    for (let first = true; ; first = false) {
      const members = this.scan(part);
      const elapsed = performance.now() - start;
      if (members.length === 0 || elapsed > graceMs + GIVE_UP_MS) return members.length === 0;
      const politely = first && graceMs > 0;
      if (politely || elapsed > graceMs) for (const { pid } of members) signal(pid, politely ? "SIGTERM" : "SIGKILL");
      await sleep(pause());
    }
  }

  /** Those of `table` that are roots, their descendants, and whatever shares a session with one of those. */
  private withKin(table: ProcessEntry[], isRoot: (entry: ProcessEntry) => boolean): ProcessEntry[] {
    const kin: ProcessEntry[] = [];
    const [pids, groups] = [new Set<number>(), new Set<number>()];
    const next = (): ProcessEntry[] =>
      table.filter((entry) => !pids.has(entry.pid) && (pids.has(entry.parent) || groups.has(entry.group)));
    for (let found = table.filter(isRoot); found.length > 0; found = next()) {
      for (const entry of found) {
        kin.push(entry);
        pids.add(entry.pid);
        // Session 0 or 1 is the system's, or lies outside this container.
        if (entry.group > 1 && (!this.options.guest || entry.group === entry.pid)) groups.add(entry.group);
      }
    }
    return kin;
  }
}

export function carries(pid: number, variable: string, value: string): boolean {
  return readProcessTable(pid).some((entry) => entry.environment.includes(`${variable}=${value}`));
}

/** Whether `pid` is still the orcr process that was started in this role. */
export function hasRole(pid: number, role: string): boolean {
  return readProcessTable(pid).some((entry) => isInRole(entry, role));
}

export function isInRole({ environment }: ProcessEntry, role: string): boolean {
  return environment.includes(`${ROLE_VARIABLE}=${role}`);
}

/** Kills the orcr process in this role, and with `group` what it started too, if `pid` is still that process. */
export function killRole(pid: number, role: string, { group = false } = {}): void {
  const [entry] = readProcessTable(pid);
  if (entry && isInRole(entry, role)) signal(group ? -entry.group : pid, "SIGKILL");
}

function isOrcrs(entry: ProcessEntry): boolean {
  return entry.environment.some((variable) => variable.startsWith(`${ROLE_VARIABLE}=`));
}

function identityOf({ pid, started }: ProcessEntry): string {
  return `${pid} ${started}`;
}

export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has gone by itself, or is another user's.
  }
}
