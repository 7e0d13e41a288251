import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createMachine, cutPower } from "../support/machine.js";
import { editStore } from "../support/store.js";
import { saveHome, withStandIns } from "./home.js";

export interface Scene {
  config: object;
  /** A bash script that fills the home. */
  work: string;
  /** The verbs whose results are kept, as `readings.json`. */
  reads: string[];
  /** Whether the power is cut while runners are still at work. */
  isCut: boolean;
}

/** Has the stage's orcr play the scene, and saves what it leaves in the folder. */
export async function recordScene(stage: string, { config, work, reads, isCut }: Scene, folder: string) {
  const machine = await createMachine(stage, { config });
  const sh = async (script: string) => {
    const { code, stdout, stderr } = await machine.sh(script);
    if (code !== 0 && stdout === "") throw new Error(stderr);
    return stdout;
  };
  try {
    // The store has the path of the Node that runs the mock, which must not be one of this machine's.
    copyFileSync(process.execPath, join(machine.bin, "node"));
    await sh(`set -e; exec >/dev/null\n${work}`);
    while (!isCut && machine.processes().some(({ role }) => !role?.startsWith("alarm"))) await sleep(100);
    const readings = {};
    for (const read of reads) readings[read] = JSON.parse(await sh(`orcr ${read}`)).result;
    cutPower(machine);
    while (machine.processes().length > 0) await sleep(100);
    editStore(machine, "PRAGMA wal_checkpoint(TRUNCATE)");
    saveHome(machine, join(folder, "home"));
    writeFileSync(join(folder, "readings.json"), withStandIns(machine, `${JSON.stringify(readings)}\n`));
  } finally {
    machine.destroy();
  }
}
