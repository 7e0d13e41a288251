import { join } from "node:path";
import type { Turn } from "../../contract/turn.js";
import { readOwnFile } from "../../os/files.js";
import { signal } from "../../os/processes/family.js";
import { isRecordOf, readRecords } from "../../os/processes/records.js";
import { findProcess, type ProcessEntry, readProcessTable } from "../../os/processes/table.js";
import { isTooOld, paneHost } from "../../sessions/hosts.js";
import type { Trial } from "./trial.js";

export interface Check {
  name: string;
  /** Whether it needs a pane. */
  inPane?: boolean;
  /** Throws if it fails. */
  run(trial: Trial): Promise<void>;
}

/** Several lines, and characters that a shell, a terminal or a locale might spoil. */
const PROMPT = "first line: $HOME 'é' \"漢字\"\nsecond line";
const KEPT = "--gc auto --timeout 2m";
/** A process of the system's own, which on macOS shows no variables. */
const SLEEPER = (file: string): string => `echo $$ >${file}; exec /bin/sleep 300`;

/** Each builds on those before it. */
export const CHECKS: Check[] = [
  {
    name: "the host is new enough, and its API is the one that orcr knows",
    inPane: true,
    async run(trial) {
      const driver = await trial.driver();
      const { version } = await driver.describe();
      if (version === null || isTooOld(paneHost(trial.host), version))
        throw new Error(`Its version is ${version ?? "unknown"}.`);
      expectEqual("the differences", (await driver.contractDrift?.()) ?? [], []);
    },
  },
  {
    name: "a turn gets its prompt whole, and completes",
    async run(trial) {
      const { text, agent } = await trial.orcr<Turn>(`agent ask --name a ${KEPT}`, PROMPT);
      expectEqual("the answer and the host", [text, agent.host], [PROMPT, trial.host]);
    },
  },
  {
    name: "the alarm parks an idle agent, with no further command",
    async run(trial) {
      const { agents } = trial.runtime.store;
      await trial.until("it would be parked", () => agents.countByStatus().some(({ status }) => status === "parked"));
    },
  },
  {
    name: "a parked agent's pane is moved, and can be read",
    inPane: true,
    async run(trial) {
      const driver = await trial.driver();
      const isMoved = async (): Promise<boolean> => (await driver.list()).some(({ workspace }) => workspace === "idle");
      await trial.until("it would be in the workspace idle", isMoved);
      const { text: screen } = await trial.orcr<{ text: string }>("agent logs a --screen");
      if (!screen.includes("second line")) throw new Error(`The screen lacks the answer:\n${screen}`);
    },
  },
  {
    name: "a second turn continues the session",
    async run(trial) {
      expectEqual("what it recalled", (await trial.orcr<Turn>("agent resume a @recall")).text, PROMPT);
    },
  },
  {
    name: "a question is reported, and its answer arrives",
    async run(trial) {
      const asked = await trial.orcr<Turn>("agent resume a", "@ask Is this orcr's self-test?");
      expectEqual("the turn's status", asked.status, "blocked");
      expectEqual("the answer", (await trial.orcr<Turn>("agent answer a indeed")).text, "indeed");
    },
  },
  {
    name: "a turn can be interrupted, and its tool is stopped",
    async run(trial) {
      await trial.orcr("agent send a", `@sh ${SLEEPER("tool")}`);
      const tool = await sleeperIn(trial, "tool");
      expectEqual("the turn's status", (await trial.orcr<Turn>("agent interrupt a")).status, "interrupted");
      await trial.until("the tool would be stopped", () => !findProcess(tool));
    },
  },
  {
    name: "a runner's death is noticed, and its check is stopped",
    async run(trial) {
      await trial.orcr(`agent run --name b ${KEPT} hello --check`, SLEEPER("check"));
      const check = await sleeperIn(trial, "check");
      const isRecorded = (): boolean => readRecords(trial.runtime.home).some((record) => isRecordOf(check, record));
      await trial.until("the check would be recorded", isRecorded);
      const runner = trial.processes().find(({ pid }) => pid === check.parent);
      if (!runner) throw new Error("The check's runner is not among the processes.");
      signal(runner.pid, "SIGKILL");
      expectEqual("the error", (await trial.run("agent wait b")).error?.code, "agent_lost");
      await trial.until("the check would be stopped", () => !findProcess(check));
    },
  },
  {
    name: "the last agent leaves no process and no session",
    async run(trial) {
      await trial.orcr("agent kill /**");
      await trial.until("every process would end", () => trial.processes().length === 0);
      if (trial.host === "headless") return;
      const driver = await trial.driver();
      await trial.until("the host's session would stop", async () => !(await driver.describe()).running);
    },
  },
];

/** Waits for the `SLEEPER` that writes this file. */
async function sleeperIn(trial: Trial, file: string): Promise<ProcessEntry> {
  let sleeper: ProcessEntry | undefined;
  await trial.until(`the ${file} would be among the processes`, () => {
    const pid = Number(readOwnFile(join(trial.cwd, file)));
    [sleeper] = pid > 0 ? readProcessTable(pid) : [];
    return sleeper;
  });
  trial.sleepers.push(sleeper as ProcessEntry);
  return sleeper as ProcessEntry;
}

function expectEqual(what: string, found: unknown, expected: unknown): void {
  const [shown, wanted] = [found, expected].map((value) => JSON.stringify(value));
  if (shown !== wanted) throw new Error(`Expected ${what} to be ${wanted}, not ${shown}.`);
}
