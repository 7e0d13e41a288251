import type { ConfigFile } from "../../config/schema.js";
import type { StoreReader } from "../../store/store.js";
import { dropUnsetHooks } from "../hooks/hooks.js";
import { saveConfig } from "../secrets/provider-variables.js";
import { leased, replaceDeadExporters } from "../tracing/exports.js";
import { configOf, type Tx, type View } from "../transaction/tx.js";
import { ROOT_MAIL_MS } from "../turns/mailbox.js";
import { nextAdmission } from "./admission.js";

/** How often workers, attachments, and callers that stage a team, undo or land are checked on when no one is waiting for them. */
const WATCH_MS = 10_000;
/** `sleep` doesn't count the time that a laptop is shut, so a long wait is taken in steps. */
const LONGEST_MS = 5 * 60_000;

/** When the alarm should next run `orcr tick`. Null if nothing is pending, so that at rest orcr has no process. */
export function alarmTime(store: StoreReader, now: number): number | null {
  const { attachments, attempts, hooks, intents, runs, schedule, teams } = store;
  const deadline = schedule.nextDeadline(now);
  const watching = [
    attempts.open(),
    runs.supervised(),
    hooks.launched(),
    attachments.all(),
    teams.locks(),
    intents.ids(),
  ].some(({ length }) => length > 0);
  if (deadline === null && !watching) return null;
  // A deadline that has passed and is still there is waiting for a slot, or for a fault to clear.
  const next = deadline === null ? Number.POSITIVE_INFINITY : deadline > now ? deadline : now + 1000;
  return Math.min(next, now + (watching ? WATCH_MS : LONGEST_MS));
}

/** Whether `TimePassed` would do anything. */
export function isAnythingDue({ store, config }: View, now: number): boolean {
  return store.agents.dueForCollection(now, 1).length > 0 || nextAdmission(store, config.max_live, now) !== null;
}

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
