import { LIMITS } from "../../../src/contract/limits.js";
import { nextAdmission } from "../../../src/core/scheduling/admission.js";
import { brokenRecords } from "../../faults/records.js";
import { SECRET } from "../support/core.js";
import { MAX_LIVE, type World } from "./world.js";

/** Queries that must find no row after any commit. */
const ALWAYS = {
  "an agent's status doesn't match its turn's": `SELECT agents.id FROM agents LEFT JOIN turns ON agent_id = agents.id AND ended_at IS NULL
    WHERE turns.status IS NOT CASE WHEN agents.status IN ('starting', 'working') THEN 'running'
      WHEN agents.status IN ('queued', 'blocked') THEN agents.status END`,
  "an agent's status doesn't match its end":
    "SELECT id FROM agent_nodes WHERE (status IN ('ended', 'lost')) = (ended_at IS NULL)",
  "a run's status doesn't match its end":
    "SELECT id FROM run_nodes WHERE (status IN ('queued', 'running', 'paused')) != (ended_at IS NULL)",
  "a running turn has no attempt": `SELECT id FROM turns WHERE status = 'running'
    AND agent_id NOT IN (SELECT agent_id FROM attempts WHERE closed_at IS NULL)`,
  "a settled turn still has its runner": `SELECT turns.id FROM attempts JOIN turns ON turns.id = turn_id
    WHERE released_at IS NULL AND ended_at IS NOT NULL`,
  "a turn's question doesn't match its status": "SELECT id FROM turns WHERE (status = 'blocked') = (blocked IS NULL)",
  "a turn's clock runs while it doesn't": "SELECT id FROM turns WHERE deadline_at IS NOT NULL AND status != 'running'",
  "a turn completed with no word that it was delivered":
    "SELECT id FROM turns WHERE status = 'completed' AND delivery != 'confirmed'",
  "a turn runs while a person has its session open": `SELECT turns.id FROM turns JOIN attachments USING (agent_id)
    WHERE exclusive AND status = 'running'`,
  "changes are due with no runner to measure them": `SELECT id FROM turns WHERE changes_due
    AND id NOT IN (SELECT turn_id FROM attempts WHERE closed_at IS NULL AND pid IS NOT NULL)`,
  "a turn has ended with no changes":
    "SELECT id FROM turns WHERE ended_at IS NOT NULL AND NOT changes_due AND changes IS NULL",
  "a snapshot is open at the wrong time":
    "SELECT id FROM snapshots JOIN turns USING (id) WHERE open != (ended_at IS NULL OR changes_due)",
  "a turn works beside a stranger, and is not shared": `SELECT id FROM snapshots JOIN turns USING (id)
    WHERE status = 'running' AND changes_due AND sharers = '[]' AND EXISTS (SELECT 1 FROM turns AS other
      JOIN nodes ON nodes.id = other.agent_id WHERE other.status = 'running' AND other.changes_due AND other.id != turns.id AND depth = 1)`,
  "a turn has had more retries than its providers are allowed": `SELECT id FROM turns
    WHERE transient_retries > 1 + json_array_length(fallbacks)`,
  "a turn waits for a time while it is not queued": "SELECT id FROM turns WHERE not_before AND status != 'queued'",
  "a turn that fell back claims its old session":
    "SELECT id FROM turns WHERE fallbacks != '[]' AND continuity != 'new'",
  "a predecessor lives, has a turn, or has outlasted its successor": `SELECT id FROM agents WHERE successor_id IS NOT NULL
    AND (status != 'ended' OR id IN (SELECT agent_id FROM turns) OR successor_id NOT IN (SELECT id FROM agents))`,
  "a turn's usage doesn't match the ledger": `SELECT id FROM turns LEFT JOIN (SELECT turn_id, total(cost_usd) AS cost,
      max(unpriced_turns) AS unpriced FROM ledger GROUP BY turn_id) ON turn_id = id
    WHERE abs(coalesce(usage ->> 'cost_usd', 0) - coalesce(cost, 0)) > 1e-9 OR usage ->> 'unpriced_turns' != coalesce(unpriced, 0)`,
  "too many hooks run at once": `SELECT min(id) AS id FROM hooks WHERE state = 'launched'
    GROUP BY name HAVING count(*) > ${LIMITS.hooks_at_once}`,
  "a hook's envelope is of another moment": `SELECT id FROM hooks WHERE state != 'held'
    AND coalesce(envelope ->> '$.result.run.status', envelope ->> '$.result.status', 'queued') IN ('queued', 'running', 'paused')`,
  "two runs of a loop overlap":
    "SELECT loop FROM runs WHERE loop IS NOT NULL AND launch IS NOT NULL GROUP BY loop HAVING count(*) > 1",
};

/** Queries that must find no row once every worker has finished and the alarm has nothing left to do. */
const AT_REST = {
  "a turn never got to run or end": "SELECT id FROM turns WHERE status IN ('queued', 'running')",
  "a run never ended": "SELECT id FROM runs WHERE status IN ('queued', 'running') OR launch IS NOT NULL",
  "an undo or a landing was never settled": "SELECT id FROM intents",
  "a turn's retries or fallbacks don't match its log": `SELECT id FROM turns WHERE (transient_retries, json_array_length(fallbacks)) != (
    SELECT total(type = 'transient_retry'), total(type = 'fallback') FROM events WHERE agent_id = turns.agent_id AND turn_number = number)`,
  "a hook never ended": "SELECT id FROM hooks",
  "an attempt was never closed": "SELECT id FROM attempts WHERE closed_at IS NULL",
  "a blocked turn has an input that it will never take": `SELECT turns.id FROM turns JOIN inputs ON turn_id = turns.id
    WHERE status = 'blocked' AND kind = 'prompt' AND state = 'pending' AND delivery = 'confirmed' AND retries > 0 AND error IS NULL`,
  // After a turn that was cut short, mail waits for the next.
  "mail never woke its agent": `SELECT inputs.id FROM inputs JOIN agents ON agents.id = agent_id
    WHERE state = 'pending' AND turn_id IS NULL AND status IN ('idle', 'parked')
    AND (SELECT status FROM turns WHERE agent_id = agents.id ORDER BY number DESC) = 'completed'`,
  "an agent was never collected": `SELECT id FROM agents WHERE status IN ('idle', 'parked') AND settings ->> 'gc' != 'never'
    AND id NOT IN (SELECT agent_id FROM inputs WHERE state = 'pending' AND agent_id IS NOT NULL)`,
};

const asOne = (queries) =>
  Object.entries(queries)
    .map(
      ([problem, sql]) =>
        `SELECT '${problem.replaceAll("'", "''")}: ' || id FROM (${sql.replace("SELECT loop", "SELECT loop AS id")})`,
    )
    .join(" UNION ALL ");
const [ALWAYS_SQL, AT_REST_SQL] = [asOne(ALWAYS), asOne(AT_REST)];

export function brokenAfterCommit({ store, now }: World) {
  const idleSlot = store.backlog.next() === null && nextAdmission(store, MAX_LIVE, now);
  return [
    ...store.db.column(ALWAYS_SQL),
    ...(idleSlot ? [`a turn waits beside a free slot: ${idleSlot.turn.id}`] : []),
  ];
}

export function brokenAtRest({ store }: World) {
  const lacking = store.db
    .column("SELECT id FROM nodes WHERE ended_at IS NULL")
    .filter((id) => store.vault.read(id) === null);
  return [...store.db.column(AT_REST_SQL), ...lacking.map((id) => `a live node has no environment: ${id}`)];
}

/** The fault test's invariants, and what must be left once everything has been killed: nothing. */
export function brokenAtEnd({ store, accepted, given, files, alarmAt }: World) {
  // The fault test's agents never read their inbox, belong to no run, and are never deleted.
  const isDelivered = ([, id]) => !["read", "dropped", undefined].includes(store.inputs.find(id)?.state);
  const query = (sql, ...parameters) => store.db.all(sql, ...parameters);
  const tables = store.db.column("SELECT name FROM sqlite_schema WHERE type = 'table'");
  return [
    ...brokenRecords(query, { maxLive: MAX_LIVE, accepted: new Map([...accepted].filter(isDelivered)), given }),
    ...[...files.keys()].filter((name) => !name.startsWith("seen/")).map((name) => `a file is left: ${name}`),
    ...tables
      .filter((name) => JSON.stringify(query(`SELECT * FROM ${name}`)).includes(SECRET))
      .map((name) => `a secret is in ${name}`),
    ...query("SELECT id FROM spans WHERE ended_at IS NULL").map(({ id }) => `a span never ended: ${id}`),
    ...(alarmAt === null ? [] : ["the alarm is still set"]),
  ];
}
