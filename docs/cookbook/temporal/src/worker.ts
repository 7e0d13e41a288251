import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { NativeConnection, Worker } from "@temporalio/worker";
import { createActivities } from "./activities.js";
import { FLEET_QUEUE } from "./shared.js";

/** The name is kept beside the keys and sessions that it leads to, so it lasts exactly as long as they do. */
function ownQueue(): string {
  const home = process.env.ORCR_HOME || join(homedir(), ".orcr");
  const file = join(home, "temporal-queue");
  mkdirSync(home, { recursive: true, mode: 0o700 });
  if (!existsSync(file)) writeFileSync(file, `orcr-${randomUUID()}`);
  return readFileSync(file, "utf8").trim();
}

const machine = ownQueue();
const connection = await NativeConnection.connect({ address: process.env.TEMPORAL_ADDRESS });
const shared = { connection, activities: createActivities(machine) };
const workflowBundle = { codePath: fileURLToPath(new URL("workflow-bundle.js", import.meta.url)) };
const workers = [
  await Worker.create({ ...shared, taskQueue: FLEET_QUEUE, workflowBundle }),
  await Worker.create({ ...shared, taskQueue: machine }),
];
console.log(`This machine's queue is ${machine}`);
await Promise.all(workers.map((worker) => worker.run()));
await connection.close();
