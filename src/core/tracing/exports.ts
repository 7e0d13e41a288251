import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { telemetryVariables } from "../../config/collector.js";
import { detach } from "../../os/detach.js";
import { type Environment, filterEnvironment } from "../../os/environment.js";
import { namesIn, readOwnFile, writePrivateFile } from "../../os/files.js";
import type { Home } from "../../os/home.js";
import { readJsonFile } from "../../os/json.js";
import { ownProgram } from "../../os/programs.js";
import type { Runtime } from "../../services/runtime/runtime.js";
import type { Tx } from "../transaction/tx.js";

// A span is sent after its agent's environment file may have gone, and a collector's headers are secrets. So each
// collector's settings have a private file of their own for as long as some span is meant for it.
// One detached exporter a collector sends what is ready, and exits. It holds a timer as its lease: while the timer
// is set no other is started, and if it falls due the exporter has died.

/** Longer than an exporter waits for one request. */
const LEASE_MS = 45_000;
const LEASE = "export:";

/** Returns the collector's id, which is random so that it tells nothing of the settings. */
export function saveCollector({ home }: Tx, env: Environment): string {
  const settings = { ...telemetryVariables(env), ...filterEnvironment(env, (name) => name === "NODE_EXTRA_CA_CERTS") };
  const content = JSON.stringify(Object.fromEntries(Object.entries(settings).sort()));
  const known = savedCollectors(home).find((id) => readOwnFile(fileOf(home, id)) === content);
  const id = known ?? randomUUID();
  if (!known) writePrivateFile(fileOf(home, id), content);
  return id;
}

export function requestExport(tx: Tx, collector: string): void {
  if (tx.store.schedule.dueTimers(tx.now + LEASE_MS).includes(LEASE + collector)) return;
  renewLease(tx, collector);
  tx.exporters.push(collector);
}

export function startExporter({ home, ownEnvironment }: Runtime, collector: string): void {
  const settings = readJsonFile(fileOf(home, collector)) as Environment | undefined;
  detach([...ownProgram("exporter"), collector], `exporter:${collector}`, { ...ownEnvironment, ...settings });
}

export function renewLease(tx: Tx, collector: string): void {
  tx.store.schedule.setTimer(LEASE + collector, tx.now + LEASE_MS);
}

export function endLease(tx: Tx, collector: string): void {
  tx.store.schedule.setTimer(LEASE + collector, null);
  forgetIfUnused(tx, collector);
}

/** Replaces the exporters that died, and deletes the files of transactions that never committed. */
export function repairExports(tx: Tx): void {
  for (const timer of tx.store.schedule.dueTimers(tx.now).filter((id) => id.startsWith(LEASE))) {
    const collector = timer.slice(LEASE.length);
    endLease(tx, collector);
    if (tx.store.spans.readyFor(collector, 1).length > 0) requestExport(tx, collector);
  }
  for (const collector of savedCollectors(tx.home)) forgetIfUnused(tx, collector);
}

function forgetIfUnused({ store, home }: Tx, collector: string): void {
  if (!store.spans.anyFor(collector)) rmSync(fileOf(home, collector), { force: true });
}

function savedCollectors(home: Home): string[] {
  return namesIn(fileOf(home, ""));
}

function fileOf(home: Home, collector: string): string {
  return home.path("env", "collectors", collector);
}
