// What must be true of any store once every agent has ended. The fault test and the simulation both check it.

/**
 * Notes, in the admitting transaction itself, how many turns were at work, or shared the slot that was lent. It also
 * notes the events that went with a withdrawn team.
 */
export const AUDIT = [
  "CREATE TABLE audit (turn_id INTEGER, at_work INTEGER, borrowers INTEGER)",
  `CREATE TRIGGER audit AFTER UPDATE OF status ON turns WHEN NEW.status = 'running' BEGIN INSERT INTO audit VALUES (NEW.id,
      (SELECT count(*) FROM turns WHERE status = 'running' AND NEW.lender_id IS NULL AND agent_id NOT IN (SELECT waiter_id FROM waits)),
      (SELECT count(*) FROM turns WHERE status = 'running' AND lender_id = NEW.lender_id)); END`,
  "CREATE TABLE withdrawn (cursor INTEGER)",
  "CREATE TRIGGER withdrawn AFTER DELETE ON events BEGIN INSERT INTO withdrawn VALUES (OLD.cursor); END",
  "CREATE TABLE hook_steps (step TEXT, name TEXT, node_id TEXT)",
];

/** With all three hooks set: notes each change of status that calls for one, each claim, and each failure to start one. */
export const HOOK_AUDIT = Object.entries({
  due_blocked: ["UPDATE OF status ON turns WHEN NEW.status = 'blocked'", "'due', 'blocked', NEW.agent_id"],
  due_turn: [
    "UPDATE OF ended_at ON turns WHEN OLD.ended_at IS NULL AND NEW.ended_at",
    "'due', 'turn_ended', NEW.agent_id",
  ],
  due_run: ["UPDATE OF ended_at ON nodes WHEN NEW.kind = 'run' AND NEW.ended_at", "'due', 'run_ended', NEW.id"],
  claimed: ["UPDATE OF pid ON hooks WHEN NEW.pid", "'claimed', NEW.name, NEW.node_id"],
  given_up: ["DELETE ON hooks WHEN OLD.pid IS NULL AND OLD.launches = 5", "'given up', OLD.name, OLD.node_id"],
}).map(
  ([name, [when, values]]) =>
    `CREATE TRIGGER ${name} AFTER ${when} BEGIN INSERT INTO hook_steps VALUES (${values}); END`,
);

/** `accepted` has the id of each accepted message by its mark, and `given` how often each mark reached a provider. */
export function brokenRecords(query, { maxLive, accepted, given }) {
  const offenders = (problem: string, sql: string) => query(sql).map((row) => `${problem}: ${JSON.stringify(row)}`);
  const confirmations = `SELECT state, (SELECT count(*) FROM events WHERE agent_id = inputs.agent_id
      AND type = 'mail' AND data ->> 'id' = inputs.id AND data ->> 'state' = 'confirmed') AS times FROM inputs WHERE id = ?`;
  const mail = [...accepted].flatMap(([mark, id]) => {
    const { state, times } = query(confirmations, id)[0] ?? {};
    const seen = given.get(mark) ?? 0;
    const true_ = { pending: seen === 0 && times === 0, confirmed: seen === 1 && times === 1, unknown: times === 0 }[
      state
    ];
    return true_ ? [] : `an accepted message is ${state}, confirmed ${times} times and given ${seen} times: ${mark}`;
  });
  return [
    ...offenders(
      "a turn has other than one outcome",
      `SELECT id, status, (SELECT count(*) FROM events WHERE agent_id = turns.agent_id AND turn_number = number
          AND type = 'outcome') AS outcomes FROM turns WHERE outcomes != 1 OR ended_at IS NULL`,
    ),
    ...offenders(
      "a turn failed through a fault of orcr's",
      "SELECT id, error FROM turns WHERE error ->> 'code' IN ('internal', 'store_unavailable')",
    ),
    ...offenders(
      "a hook was not run exactly once",
      `SELECT name, node_id, total(step = 'due') AS due, total(step != 'due') AS run FROM hook_steps
        GROUP BY name, node_id HAVING run > due OR (run < due AND node_id IN (SELECT id FROM nodes))`,
    ),
    ...offenders(
      "event numbers have a gap",
      "SELECT agent_id FROM events GROUP BY agent_id HAVING count(*) != max(seq)",
    ),
    ...offenders(
      "cursors have a gap",
      "SELECT count(*) FROM (SELECT cursor FROM events UNION ALL SELECT cursor FROM withdrawn) HAVING count(*) != max(cursor)",
    ),
    ...offenders(
      "a team is not whole",
      "SELECT rtrim(path, '012') FROM agent_nodes WHERE path GLOB 'f*/?' AND successor_id IS NULL GROUP BY 1 HAVING count(*) != 3",
    ),
    ...offenders("a large change is unfinished", "SELECT task FROM backlog UNION ALL SELECT name FROM teams"),
    ...offenders("admitted beyond max_live", `SELECT * FROM audit WHERE at_work > ${maxLive} OR borrowers > 1`),
    ...offenders("the integrity check failed", "SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'"),
    ...offenders("a reference dangles", "SELECT * FROM pragma_foreign_key_check"),
    ...[...given].flatMap(([mark, times]) => (times > 1 ? `a prompt was given ${times} times: ${mark}` : [])),
    ...mail,
  ];
}
