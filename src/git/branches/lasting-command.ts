import { rmSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "../../contract/limits.js";
import { readOwnFile } from "../../os/files.js";
import { sha256 } from "../../os/hash.js";
import type { Home } from "../../os/home.js";
import { ProcessFamily } from "../../os/processes/family.js";
import { ROLE_VARIABLE, roleArgument } from "../../os/processes/programs.js";
import type { Git } from "../shared/git.js";
import { refOf } from "./commits.js";

/** The last lines of a git that has tidied up after itself. Those of its children have a slash in `sid`. */
const ENDED = /^\{"event":"(atexit|signal)","sid":"[^"/]*"/m;
/** git holds the lock of a ref for a moment only, and traces nothing meanwhile. */
const REF_LOCK_MS = 1000;

/** A git command that outlives orcr. From git's own trace, a later process learns how it ended, and when. */
export class LastingCommand {
  private readonly role: string;
  private readonly family: ProcessFamily;

  constructor(
    home: Home,
    private readonly trace: string,
  ) {
    this.role = `landing:${sha256(trace).slice(0, 16)}`;
    this.family = new ProcessFamily(home, this.role, { variable: ROLE_VARIABLE });
  }

  run(git: Git, args: string[]): Promise<void> {
    const variables = { [ROLE_VARIABLE]: this.role, GIT_TRACE2_EVENT: this.trace, GIT_TRACE2_PARENT_SID: undefined };
    // macOS may hide git's variables. This setting means nothing to git, and makes the role a word of its arguments.
    const options = ["-c", `orcr.process=with ${roleArgument(this.role)}`];
    return git.with({ options, variables }).runDetached(args, LIMITS.checkout_ms);
  }

  /** False if it was killed outright. */
  hasEnded(): boolean {
    return ENDED.test(readOwnFile(this.trace) ?? "");
  }

  /** What its filters have left running doesn't count. */
  isRunning(): boolean {
    return !this.hasEnded() && this.family.scan().some(({ pid, session }) => pid === session);
  }

  async stop(): Promise<void> {
    await this.family.stop(0);
  }

  /** A git that was killed leaves its lock files. Those from before or after its life are another's. */
  async removeLocks(git: Git, branch: string, beganAt: number): Promise<void> {
    const lastSeen = statSync(this.trace, { throwIfNoEntry: false })?.mtimeMs;
    if (lastSeen === undefined || this.hasEnded()) return;
    const names = ["index", "HEAD", "ORIG_HEAD", refOf(branch)].flatMap((name) => ["--git-path", `${name}.lock`]);
    const [index = "", ...refs] = (await git.run(["rev-parse", "--path-format=absolute", ...names])).split("\n");
    const isOurs = (file: string): boolean => {
      const stats = statSync(file, { throwIfNoEntry: false });
      const made = stats && (stats.birthtimeMs || stats.mtimeMs);
      return made !== undefined && isSince(made, beganAt) && made <= lastSeen + (file === index ? 0 : REF_LOCK_MS);
    };
    if (refs.some(isOurs)) await sleep(REF_LOCK_MS);
    for (const file of [index, ...refs].filter(isOurs)) rmSync(file, { force: true });
  }

  /** For when all is settled, and before it runs again. */
  forget(): void {
    rmSync(this.trace, { force: true });
  }
}

/** The clock that stamps files lags by up to a tick. */
export function isSince(fileTimeMs: number, time: number): boolean {
  return fileTimeMs >= time - 10;
}
