import { setTimeout as sleep } from "node:timers/promises";
import { ROLE_VARIABLE } from "./detach.js";
import { type ProcessEntry, readProcessTable, readYoungerProcesses } from "./process-table.js";
import { backOff } from "./time.js";

const GRACE_MS = 500;
const GIVE_UP_MS = 5000;

interface Options {
  /** It runs in a person's own terminal, whose session is theirs: only one that a member leads is its own. */
  guest?: boolean;
  /** This process started the first member, so none is older than it. */
  startedHere?: boolean;
}

/**
 * The processes that carry a variable with a unique value, their descendants, and whatever shares a session with
 * one of those, which finds a tool that cleared its environment. A recorded pid is never enough to be signalled.
 */
export class ProcessFamily {
  private readonly mark: string;
  private readonly seen = new Set<string>();

  constructor(
    variable: string,
    value: string,
    private readonly options: Options = {},
  ) {
    this.mark = `${variable}=${value}`;
  }

  /** Remembers the members, so that those who lose their parent later are still known. */
  scan(): ProcessEntry[] {
    const table = this.options.startedHere ? readYoungerProcesses() : readProcessTable();
    // orcr's own processes, such as a child agent's runner, belong to no one else's family.
    let others = table.filter((entry) => entry.environment.includes(this.mark) || !isOrcrs(entry));
    const members: ProcessEntry[] = [];
    const [pids, groups] = [new Set<number>(), new Set<number>()];
    const belongs = (entry: ProcessEntry): boolean =>
      entry.environment.includes(this.mark) ||
      this.seen.has(identityOf(entry)) ||
      pids.has(entry.parent) ||
      groups.has(entry.group);
    for (let found = others.filter(belongs); found.length > 0; found = others.filter(belongs)) {
      for (const entry of found) {
        members.push(entry);
        pids.add(entry.pid);
        // Session 0 or 1 is the system's, or lies outside this container.
        if (entry.group > 1 && (!this.options.guest || entry.group === entry.pid)) groups.add(entry.group);
        this.seen.add(identityOf(entry));
      }
      others = others.filter((entry) => !pids.has(entry.pid));
    }
    return members.filter((entry) => entry.pid !== process.pid);
  }

  /** Resolves when no member is left, or to false if some can't be killed. */
  async stop(graceMs = GRACE_MS, sparingGroup?: number): Promise<boolean> {
    const start = performance.now();
    // Only a parent is told of a death, so this has to look, less often as it goes on.
    const pause = backOff(2, 100);
    for (let first = true; ; first = false) {
      const members = this.scan().filter(({ group }) => group !== sparingGroup);
      const elapsed = performance.now() - start;
      if (members.length === 0 || elapsed > graceMs + GIVE_UP_MS) return members.length === 0;
      if (first || elapsed > graceMs) for (const { pid } of members) signal(pid, first ? "SIGTERM" : "SIGKILL");
      await sleep(pause());
    }
  }
}

export function carries(pid: number, variable: string, value: string): boolean {
  return readProcessTable(pid).some((entry) => entry.environment.includes(`${variable}=${value}`));
}

/** Whether `pid` is still the orcr process that was started in this role. */
export function hasRole(pid: number, role: string): boolean {
  return carries(pid, ROLE_VARIABLE, role);
}

/** Kills the orcr process in this role, and with `group` what it started too, if `pid` is still that process. */
export function killRole(pid: number, role: string, { group = false } = {}): void {
  const [entry] = readProcessTable(pid);
  if (entry?.environment.includes(`${ROLE_VARIABLE}=${role}`)) signal(group ? -entry.group : pid, "SIGKILL");
}

function isOrcrs(entry: ProcessEntry): boolean {
  return entry.environment.some((variable) => variable.startsWith(`${ROLE_VARIABLE}=`));
}

function identityOf({ pid, started }: ProcessEntry): string {
  return `${pid} ${started}`;
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has gone by itself, or is another user's.
  }
}
