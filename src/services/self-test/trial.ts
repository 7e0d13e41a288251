import { randomUUID } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DEFAULT_CONFIG } from "../../config/defaults.js";
import type { Envelope } from "../../contract/envelope.js";
import { messageOf, OrcrError } from "../../contract/errors.js";
import type { HostName } from "../../contract/vocabulary.js";
import type { PaneDriver } from "../../hosts/shared/driver.js";
import { type Environment, filterEnvironment } from "../../os/environment.js";
import { makePrivateDirectory, realPathOf, removeTree, writePrivateFile } from "../../os/files.js";
import { Home } from "../../os/home.js";
import { parseJson } from "../../os/json/json.js";
import { signal } from "../../os/processes/family.js";
import { ownProgram } from "../../os/processes/programs.js";
import { findProcess, type ProcessEntry, type ProcessId, readProcessTable } from "../../os/processes/table.js";
import { runProgram } from "../../os/run.js";
import { backOff } from "../../os/time.js";
import { withoutCallerMarks } from "../../sessions/environment.js";
import { installedPlace, openDriver, paneHost } from "../../sessions/hosts.js";
import { ignoreHostErrors } from "../panes/host.js";
import { Runtime } from "../runtime/runtime.js";

/** How long one verb or one wait may take. */
const STEP_MS = 30_000;

/** Should the caller be killed, the agents end by themselves, and the host's session with them. */
const CONFIG = { default_provider: "mock", permissions: "workspace", park_after: "1s", reap_after: "2m" };

/** One host's self-test: a temporary ORCR_HOME, work folder and session, in which the real CLI is run. */
export class Trial {
  readonly cwd: string;
  /** For looking at the store without the repairs that a verb would make. */
  readonly runtime: Runtime;
  /** The processes that orcr is meant to stop, and that `close` stops if it hasn't. */
  readonly sleepers: ProcessId[] = [];
  private readonly root = makeRoot();
  private readonly herdr = { session: `orcr-test-${randomUUID().slice(0, 6)}` };
  private readonly env: Environment;

  constructor(
    readonly host: HostName,
    callers: Environment,
    private readonly interruption: AbortSignal,
  ) {
    this.cwd = makePrivateDirectory(join(this.root, "work"));
    const untraced = filterEnvironment(withoutCallerMarks(callers), (name) => !/^(OTEL_|ORCR_MOCK_SCRIPT$)/.test(name));
    this.env = { ...untraced, ORCR_HOME: join(this.root, "home"), ORCR_ALLOW_MOCK_PROVIDER: "1" };
    writePrivateFile(new Home(this.env).config, JSON.stringify({ ...CONFIG, host, herdr: this.herdr }));
    this.runtime = new Runtime(this.env);
  }

  /** The result of a verb that must succeed. The first string is split at spaces. */
  async orcr<Result>(words: string, ...args: string[]): Promise<Result> {
    const { result, error } = await this.run(words, args, this.interruption);
    if (error) throw new Error(`\`orcr ${words}\` failed with ${error.code}: ${error.message}`);
    return result as Result;
  }

  async run(words: string, args: string[] = [], interruption?: AbortSignal): Promise<Envelope> {
    const argv = [...ownProgram("orcr"), ...words.split(" "), ...args];
    const { stdout, stderr, ending } = await runProgram(argv, {
      cwd: this.cwd,
      env: this.env,
      timeoutMs: STEP_MS,
      signal: interruption,
    });
    const envelope = parseJson(stdout) as Envelope | undefined;
    if (!envelope) throw new Error(`\`orcr ${words}\` ${ending}, and printed no envelope. ${stderr}`.trim());
    return envelope;
  }

  /** `goal` completes "It was expected that". */
  async until(goal: string, isReached: () => unknown): Promise<void> {
    if (!(await poll(isReached, this.interruption)))
      throw new Error(`It was expected that ${goal}, within ${STEP_MS} ms.`);
  }

  driver(): Promise<PaneDriver> {
    const { home } = this.runtime;
    const config = { ...DEFAULT_CONFIG, herdr: this.herdr };
    return openDriver(home, installedPlace(paneHost(this.host), config, this.env), this.env);
  }

  /** Those that name the trial's folder in a variable, or on macOS in an argument. */
  processes(): ProcessEntry[] {
    return readProcessTable().filter(({ environment }) => environment.some((word) => word.includes(this.root)));
  }

  /** Ends whatever a failed or interrupted check has left. */
  async close(): Promise<void> {
    const isQuiet = (): boolean => this.processes().length === 0;
    if (!isQuiet()) await this.run("agent kill /**").catch(() => {});
    for (const sleeper of this.sleepers) if (findProcess(sleeper)) signal(sleeper.pid, "SIGKILL");
    // A runner that is still clearing up would make the folder again.
    await poll(isQuiet);
    if (this.host !== "headless") await ignoreHostErrors(async () => (await this.driver()).stop());
    this.runtime.store.db.close();
    removeTree(this.root);
  }
}

/** False if the time ran out. Much of what is awaited happens outside the store, so no bell rings for it. */
async function poll(isReached: () => unknown, interruption?: AbortSignal): Promise<boolean> {
  const deadline = performance.now() + STEP_MS;
  for (const pause = backOff(20, 250); !(await isReached()); await sleep(pause())) {
    interruption?.throwIfAborted();
    if (performance.now() > deadline) return false;
  }
  return true;
}

function makeRoot(): string {
  try {
    return realPathOf(mkdtempSync(join(tmpdir(), "orcr-")));
  } catch (thrown) {
    throw new OrcrError("invalid_input", `The self-test can't make its folder: ${messageOf(thrown)}`, {
      hint: "Set TMPDIR to a directory that this user can write.",
    });
  }
}
