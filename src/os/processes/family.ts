import type { ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import type { Environment } from "../environment.js";
import { Home } from "../home.js";
import { ignoreErrors } from "../ignore-errors.js";
import { type RunOptions, type RunResult, runProgram } from "../run.js";
import { backOff } from "../time.js";
import { ROLE_VARIABLE } from "./programs.js";
import { addRecord, isRecordOf, readRecords, removeRecord } from "./records.js";
import { inSharedTmux } from "./shared-tmux.js";
import { type ProcessEntry, readProcessTable, readYoungerProcesses, variableOf } from "./table.js";

const GRACE_MS = 500;
const GIVE_UP_MS = 5000;

/** A provider runs each tool call in a new session, and its helpers and MCP servers in its own. */
type Part = "all" | "provider" | "tools";

interface Options {
  /** The variable that has the family's token. `LAUNCH_VARIABLE` unless given. */
  variable?: string;
  /** The family runs in a person's terminal, so a session counts only if a member leads it. */
  guest?: boolean;
  /** This process started the first member, so none is older than it. */
  startedHere?: boolean;
  /** Whether a process outside the provider's session is still the provider's and no tool, judged by its variables. */
  isHelper?: ((has: (variable: string) => boolean) => boolean) | undefined;
}

/**
 * The processes that have a variable with a unique token, in their environment or in a record, their descendants, and
 * whatever shares a session with one of those. Members are found anew before each signal, since pids are reused.
 */
export class ProcessFamily {
  private readonly mark: string;
  /** The sessions of the provider's helpers, and of members that are orcr's own processes or their children. */
  private readonly providerSessions = new Set<number>();

  constructor(
    private readonly home: Home,
    token: string,
    private readonly options: Options = {},
  ) {
    this.mark = `${options.variable ?? LAUNCH_VARIABLE}=${token}`;
  }

  /**
   * Lists the members, and records them, so that one that loses its parent later is still found. The sessions of
   * `recent` members count too, though these may have gone. Pass only those of a moment ago, since ids are reused.
   */
  scan(part: Part = "all", recent: ProcessEntry[] = []): ProcessEntry[] {
    const table = this.readTable();
    const isMarked = (entry: ProcessEntry): boolean => entry.environment.includes(this.mark);
    const sessions = new Set(recent.filter((entry) => this.bringsSession(entry)).map(({ session }) => session));
    // orcr's own processes, such as a child agent's runner, belong to no one else's family.
    const others = table.filter((entry) => isMarked(entry) || !isOwnProcess(entry));
    const relatives = this.withRelatives(others, (entry) => isMarked(entry) || sessions.has(entry.session));
    const bystanders = new Set(this.withRelatives(relatives, inSharedTmux(relatives)));
    const members = relatives.filter((entry) => !bystanders.has(entry) && entry.pid !== process.pid);
    const ownPids = new Set(table.filter(isOwnProcess).map(({ pid }) => pid));
    for (const entry of members) {
      if (!isMarked(entry)) addRecord(this.home, entry, this.mark);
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

  /** The process table, with each recorded variable put back. Deletes the family's records of those that have ended. */
  private readTable(): ProcessEntry[] {
    // They are read first, so that none is newer than the table.
    const records = readRecords(this.home);
    const table = this.options.startedHere ? readYoungerProcesses() : readProcessTable();
    for (const record of records) {
      const entry = table.find((one) => isRecordOf(one, record));
      if (!entry && record.variable === this.mark) removeRecord(this.home, record);
      // A member may have turned into one of orcr's own processes since it was recorded.
      if (entry && !isOwnProcess(entry)) entry.environment.push(record.variable);
    }
    return table;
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
}

/**
 * Records a child that has just been started with a launch token in `env`, and as it exits, what it has left in its
 * session. Later nothing would lead to those, and the session's id might be another's.
 */
export function adoptChild(child: ChildProcess, env: Environment): void {
  const { pid } = child;
  const token = env[LAUNCH_VARIABLE];
  if (pid === undefined || token === undefined) return;
  const [home, mark] = [new Home(env), `${LAUNCH_VARIABLE}=${token}`];
  const [entry] = readProcessTable(pid);
  if (entry) addRecord(home, entry, mark);
  child.once("exit", () => {
    // As a rule its process group is empty, which spares reading the table.
    const others = ignoreErrors(() => process.kill(-pid, 0)) ? readYoungerProcesses() : [];
    for (const other of others) if (other.session === pid) addRecord(home, other, mark);
    if (entry) removeRecord(home, { ...entry, variable: mark });
  });
}

/** Runs a program in a session of its own. The caller then stops the family of the launch token in `env`. */
export function runInFamily(argv: string[], options: RunOptions): Promise<RunResult> {
  return runProgram(argv, { ...options, detached: true, onSpawn: (child) => adoptChild(child, options.env) });
}

export function carries(pid: number, variable: string, value: string): boolean {
  return readProcessTable(pid).some((entry) => entry.environment.includes(`${variable}=${value}`));
}

export function isInRole({ environment }: ProcessEntry, role: string): boolean {
  return environment.includes(`${ROLE_VARIABLE}=${role}`);
}

function isOwnProcess(entry: ProcessEntry): boolean {
  return variableOf(entry, ROLE_VARIABLE) !== undefined;
}

/** Does nothing if the process has gone, or is another user's. */
export function signal(pid: number, name: NodeJS.Signals): void {
  ignoreErrors(() => process.kill(pid, name));
}
