import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "./environment.js";
import { ignoreErrors } from "./ignore-errors.js";
import { type ProcessEntry, readProcessTable, readYoungerProcesses, variableOf } from "./process-table.js";
import { ROLE_VARIABLE } from "./programs.js";
import { type RunOptions, type RunResult, runProgram } from "./run.js";
import { inSharedTmux } from "./shared-tmux.js";
import { backOff } from "./time.js";

const GRACE_MS = 500;
const GIVE_UP_MS = 5000;

/** What this process's children have left in their sessions, by identity, each with that child's variables. */
const orphans = new Map<string, Environment>();

/** A provider runs each tool call in a new session, and its helpers and MCP servers in its own. */
type Part = "all" | "provider" | "tools";

interface Options {
  /** The family runs in a person's terminal, so a session counts only if a member leads it. */
  guest?: boolean;
  /** This process started the first member, so none is older than it. */
  startedHere?: boolean;
  /** Whether a process outside the provider's session is still the provider's and no tool, judged by its variables. */
  isHelper?: ((has: (variable: string) => boolean) => boolean) | undefined;
}

/**
 * The processes whose environment has a variable with a unique value, their descendants, and whatever shares a session
 * with one of those (which finds a tool that cleared its environment). Members are found anew before each signal, since
 * a recorded pid may have been reused.
 */
export class ProcessFamily {
  private readonly seen = new Set<string>();
  /** The sessions of the provider's helpers, and of members that are orcr's own processes or their children. */
  private readonly providerSessions = new Set<number>();

  constructor(
    private readonly variable: string,
    private readonly value: string,
    private readonly options: Options = {},
  ) {}

  /**
   * Lists the members, and remembers them, so that one that loses its parent later is still found. The sessions of
   * `recent` members count too, though these may have gone. Pass only those of a moment ago, since ids are reused.
   */
  scan(part: Part = "all", recent: ProcessEntry[] = []): ProcessEntry[] {
    const table = this.options.startedHere ? readYoungerProcesses() : readProcessTable();
    const mark = `${this.variable}=${this.value}`;
    const isMarked = (entry: ProcessEntry): boolean => entry.environment.includes(mark);
    const sessions = new Set(recent.filter((entry) => this.bringsSession(entry)).map(({ session }) => session));
    // orcr's own processes, such as a child agent's runner, belong to no one else's family.
    const others = table.filter((entry) => isMarked(entry) || !isOwnProcess(entry));
    const relatives = this.withRelatives(
      others,
      (entry) => isMarked(entry) || sessions.has(entry.session) || this.isKnown(entry),
    );
    const bystanders = new Set(this.withRelatives(relatives, inSharedTmux(relatives)));
    const members = relatives.filter((entry) => !bystanders.has(entry) && entry.pid !== process.pid);
    const ownPids = new Set(table.filter(isOwnProcess).map(({ pid }) => pid));
    for (const entry of members) {
      this.seen.add(identityOf(entry));
      const isHelper = this.options.isHelper?.((name) => variableOf(entry, name) !== undefined);
      if (isHelper || ownPids.has(entry.pid) || ownPids.has(entry.parent)) this.providerSessions.add(entry.session);
    }
    return members.filter(
      ({ session }) => part === "all" || this.providerSessions.has(session) === (part === "provider"),
    );
  }

  /** Resolves when no member is left, or to false if some can't be killed. */
  stop(graceMs = GRACE_MS): Promise<boolean> {
    return this.end("all", graceMs);
  }

  stopTools(): Promise<boolean> {
    return this.end("tools", GRACE_MS);
  }

  /** Kills the provider with SIGKILL, which leaves its tools running. */
  killProvider(): Promise<boolean> {
    return this.end("provider", 0);
  }

  private async end(part: Part, graceMs: number): Promise<boolean> {
    const start = performance.now();
    // Only a parent is notified of an exit, so this polls, less often as it goes on.
    const pause = backOff(2, 100);
    let members: ProcessEntry[] = [];
    for (let first = true; ; first = false) {
      members = this.scan(part, members);
      const elapsed = performance.now() - start;
      if (members.length === 0 || elapsed > graceMs + GIVE_UP_MS) return members.length === 0;
      const politely = first && graceMs > 0;
      if (politely || elapsed > graceMs) for (const { pid } of members) signal(pid, politely ? "SIGTERM" : "SIGKILL");
      await sleep(pause());
    }
  }

  /** Those of `table` that are roots, their descendants, and whatever shares a session with one of those. */
  private withRelatives(table: ProcessEntry[], isRoot: (entry: ProcessEntry) => boolean): ProcessEntry[] {
    const relatives: ProcessEntry[] = [];
    const [pids, sessions] = [new Set<number>(), new Set<number>()];
    const next = (): ProcessEntry[] =>
      table.filter((entry) => !pids.has(entry.pid) && (pids.has(entry.parent) || sessions.has(entry.session)));
    for (let found = table.filter(isRoot); found.length > 0; found = next()) {
      for (const entry of found) {
        relatives.push(entry);
        pids.add(entry.pid);
        if (this.bringsSession(entry)) sessions.add(entry.session);
      }
    }
    return relatives;
  }

  private bringsSession({ pid, session }: ProcessEntry): boolean {
    // Session 0 or 1 is the system's, or lies outside this container.
    return session > 1 && (!this.options.guest || session === pid);
  }

  private isKnown(entry: ProcessEntry): boolean {
    const identity = identityOf(entry);
    return this.seen.has(identity) || orphans.get(identity)?.[this.variable] === this.value;
  }
}

/**
 * Call it as a detached child exits. What that has left in its session stays in its family, even with a cleared
 * environment. Later nothing would lead to it, and the session's id might be another's.
 */
export function noteOrphans(leader: number, env: Environment): void {
  // As a rule its process group is empty, which spares reading the table.
  if (!ignoreErrors(() => process.kill(-leader, 0))) return;
  for (const entry of readYoungerProcesses()) if (entry.session === leader) orphans.set(identityOf(entry), env);
}

/** Runs a program in a session of its own. The caller then stops the family that a variable of `env` names. */
export function runInFamily(argv: string[], options: RunOptions): Promise<RunResult> {
  return runProgram(argv, { ...options, detached: true, onExit: (pid) => noteOrphans(pid, options.env) });
}

export function carries(pid: number, variable: string, value: string): boolean {
  return readProcessTable(pid).some((entry) => entry.environment.includes(`${variable}=${value}`));
}

/** Whether `pid` is still the orcr process that was started in this role. */
export function hasRole(pid: number, role: string): boolean {
  return carries(pid, ROLE_VARIABLE, role);
}

export function isInRole({ environment }: ProcessEntry, role: string): boolean {
  return environment.includes(`${ROLE_VARIABLE}=${role}`);
}

/** Kills the orcr process in this role, and with `group` what it started too, if `pid` is still that process. */
export function killRole(pid: number, role: string, { group = false } = {}): void {
  const [entry] = readProcessTable(pid);
  if (entry && isInRole(entry, role)) signal(group ? -entry.session : pid, "SIGKILL");
}

function isOwnProcess(entry: ProcessEntry): boolean {
  return variableOf(entry, ROLE_VARIABLE) !== undefined;
}

function identityOf({ pid, started }: ProcessEntry): string {
  return `${pid} ${started}`;
}

/** Does nothing if the process has gone, or is another user's. */
export function signal(pid: number, name: NodeJS.Signals): void {
  ignoreErrors(() => process.kill(pid, name));
}
