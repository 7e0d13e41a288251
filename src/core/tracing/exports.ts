import { telemetryVariables } from "../../config/collector.js";
import { type Environment, filterEnvironment } from "../../os/environment.js";
import type { SpanRow } from "../../store/spans.js";
import type { StoreReader } from "../../store/store.js";
import { vaultFile } from "../../store/vault.js";
import { log, type Tx } from "../transaction/tx.js";

// A span may be sent after its agent's environment file has gone, and a collector's headers are secrets. So each
// collector's settings have a file of their own in the vault, for as long as some span is meant for it.
// One exporter process for each collector sends what is ready, and exits. A timer is its lease: while the timer is set
// no other is started, and if it falls due the exporter has died.

/** Longer than an exporter waits for one request. */
const LEASE_MS = 45_000;
const LEASE = "export:";

/** Returns the collector's id, which is random so that it tells nothing of the settings. */
export function saveCollector({ store, newId }: Tx, env: Environment): string {
  const settings = { ...telemetryVariables(env), ...filterEnvironment(env, (name) => name === "NODE_EXTRA_CA_CERTS") };
  const content = JSON.stringify(Object.fromEntries(Object.entries(settings).sort()));
  const known = [...store.spans.collectors(), ...leased(store)].find(
    (id) => store.vault.read(vaultFile("collectors", id)) === content,
  );
  const id = known ?? newId();
  if (!known) store.vault.write(vaultFile("collectors", id), content);
  return id;
}

export function requestExport(tx: Tx, collector: string): void {
  if (leased(tx.store).includes(collector)) return;
  tx.store.schedule.setTimer(LEASE + collector, tx.now + LEASE_MS);
  tx.effects.push({ type: "StartExporter", collector });
}

/** Renews the exporter's lease, and takes these spans off the queue before they are sent, so that none is sent twice. */
export function takeSpans({ store, now }: Tx, { collector, spans }: { collector: string; spans: SpanRow[] }): void {
  store.schedule.setTimer(LEASE + collector, now + LEASE_MS);
  for (const span of spans) store.spans.update(span, { collector: null });
}

/** Ends the lease if no span is ready, in one transaction so that none is missed. True if the exporter may exit. */
export function endExportIfIdle({ store }: Tx, { collector }: { collector: string }): boolean {
  if (store.spans.readyFor(collector, 1).length > 0) return false;
  store.schedule.setTimer(LEASE + collector, null);
  if (!store.spans.anyFor(collector)) store.vault.remove(vaultFile("collectors", collector));
  return true;
}

export function replaceDeadExporters(tx: Tx): void {
  for (const collector of leased(tx.store, tx.now)) {
    tx.store.schedule.setTimer(LEASE + collector, null);
    if (!endExportIfIdle(tx, { collector })) requestExport(tx, collector);
  }
}

export function logLostSpans(tx: Tx, { spans, reason }: { spans: SpanRow[]; reason: string }): void {
  const message = `The collector did not get all the spans of this turn: ${reason}.`;
  for (const turn of spans.flatMap(({ turn_id }) => tx.store.turns.find(turn_id) ?? []))
    log(tx, turn, { type: "notice", data: { message } });
}

/** The collectors that have an exporter. Given a time, those whose lease has ended by then. */
export function leased({ schedule }: StoreReader, by = Number.MAX_SAFE_INTEGER): string[] {
  return schedule.dueTimers(by).flatMap((timer) => (timer.startsWith(LEASE) ? timer.slice(LEASE.length) : []));
}
