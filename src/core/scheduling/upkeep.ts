import type { ConfigFile } from "../../config/schema.js";
import type { StoreReader } from "../../store/store.js";
import { dropUnsetHooks } from "../hooks/hooks.js";
import { saveConfig } from "../secrets/provider-variables.js";
import { leased, replaceDeadExporters } from "../tracing/exports.js";
import { configOf, type Tx } from "../transaction/tx.js";
import { ROOT_MAIL_MS } from "../turns/mailbox.js";

/** The rest of the transaction goes by the new config too. */
export function takeConfig(tx: Tx, event: { config: ConfigFile }): void {
  saveConfig(tx, event);
  tx.config = configOf(tx.store);
  dropUnsetHooks(tx);
}

/** What `orcr tick` repairs. `files` are names in the vault, and `stderr` the tokens that have a stderr file. */
export function tidyUp(tx: Tx, { files, stderr }: { files: string[]; stderr: string[] }): void {
  const { store } = tx;
  replaceDeadExporters(tx);
  // A process of version 0.1.0 that outlives an upgrade sets these, and they would ring the alarm every second for ever.
  for (const timer of ["runs", "loops"]) store.schedule.setTimer(timer, null);
  store.inputs.expire(tx.now - ROOT_MAIL_MS);
  for (const name of files) if (!isNeeded(store, name)) store.vault.remove(name);
  const working = (token: string): boolean =>
    store.attempts.find(token)?.closed_at === null ||
    store.runs.withToken(token) !== null ||
    store.hooks.find(token) !== null;
  for (const token of stderr) if (!working(token)) tx.effects.push({ type: "RemoveStderr", token });
}

/** Whether the node, loop or collector that has this file in the vault is still in use. */
export function isNeeded(store: StoreReader, name: string): boolean {
  const { loops, nodes, spans } = store;
  const [folder, id = ""] = name.split("/");
  if (folder === "loops") return (loops.find(id)?.status ?? "ended") !== "ended";
  return folder === "collectors" ? spans.anyFor(id) || leased(store).includes(id) : nodes.find(name)?.ended_at === null;
}
