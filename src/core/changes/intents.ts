import type { IntentRow } from "../../store/intents.js";
import { logForAgent, type Tx } from "../transaction/tx.js";
import { shareAround } from "../turns/snapshots.js";
import { requireAtRest } from "./at-rest.js";
import { recordLanding } from "./landings.js";
import { recordRestoration } from "./undo.js";

// Undoing and landing change the user's files. Each is recorded before it begins, so a sweep can finish it.

export function recordIntent(tx: Tx, { intent }: { intent: IntentRow }): void {
  const { plan } = intent;
  const agent = tx.store.agents.get(intent.agent_id);
  if (plan.do === "restore" && plan.turns.some(({ undo }) => undo)) requireAtRest(tx.store, agent);
  const folder = plan.do === "restore" ? agent.settings.cwd : plan.checkout;
  if (folder !== null) shareAround(tx, folder, agent);
  tx.store.intents.insert(intent);
}

/** With a `problem` the files are as they were before it began, or else that says why not. */
export function endIntent(tx: Tx, { id, problem }: { id: string; problem: string | null }): void {
  const intent = tx.store.intents.find(id);
  if (!intent) return;
  const { agent_id, plan } = intent;
  tx.store.intents.remove(id);
  if (problem !== null) logForAgent(tx, agent_id, { type: "notice", data: { message: problem } });
  else if (plan.do === "restore") recordRestoration(tx, agent_id, plan);
  else {
    recordLanding(tx, { id: agent_id, ...plan });
    logForAgent(tx, agent_id, { type: "landed", data: { into: plan.landing.into, commit: plan.landing.commit } });
  }
}
