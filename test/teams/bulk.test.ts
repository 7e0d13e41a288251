import { expect, test } from "vitest";
import { filesIn } from "../support/files.js";
import { editStore, withStore } from "../support/store.js";
import { installTampered } from "../support/tamper.js";
import { createWorld, type World } from "../support/world.js";

/** Several times what one transaction takes. */
const MANY = 200;
/** What a transaction changes for its 25 nodes, with some to spare. All of MANY at once would be 1,200 or more. */
const MOST_ROWS = 600;

const lines = (count: number, line = "x") => ({ input: `${line}\n`.repeat(count) });
const query = (world: World, sql: string) => withStore(world, (store) => store.prepare(sql).raw().all());
const turns = (world: World) => Object.fromEntries(query(world, "SELECT status, count(*) FROM turns GROUP BY 1"));
const listed = async (world: World) => (await world.ok("agent ls --all")).agents.length;

/**
 * Each transaction takes only 25 nodes, and notes how many rows it changed. A caller with HALT_AT gets the signal HALT_WITH after that many
 * transactions that changed over 100.
 */
async function meteredWorld(config = {}) {
  const world = await createWorld({ config });
  const prelude = `let [large, before] = [0, 0];
    const changesOf = (connection) => connection.prepare("SELECT total_changes()").pluck().get();
    globalThis.began = (connection) => { before = changesOf(connection); };
    globalThis.committed = (connection) => {
      const rows = changesOf(connection) - before;
      require("node:fs").appendFileSync(${JSON.stringify(`${world.home}/rows`)}, rows + "\\n");
      if (rows > 100 && ++large === Number(process.env.HALT_AT)) {
        require("node:fs").writeFileSync(${JSON.stringify(`${world.home}/halted`)}, "");
        process.kill(process.pid, process.env.HALT_WITH);
      }
    };`;
  installTampered(world, {
    prelude,
    edits: [
      [/locked\(\w+\)\{this\.begin\(\)/, "$&,began(this.connection)"],
      ['this.run("COMMIT")', '(this.run("COMMIT"),committed(this.connection))'],
      [/NODES_AT_ONCE=250\b/, "NODES_AT_ONCE=25"],
    ],
  });
  const mostRows = () => Math.max(...world.read("../rows").split("\n").map(Number));
  return { ...world, mostRows };
}

const haltedBy = (signal: string, count = MANY) => ({ ...lines(count), env: { HALT_AT: "2", HALT_WITH: signal } });

test("fanout, mode, kill, wait and rm of many take small transactions, and a kill admits none of them", async () => {
  const world = await meteredWorld({ max_live: 2 });
  const { item } = await world.ok("work add job");
  const gate = world.gate();
  const team = await world.ok(
    `fanout --path job --items - --wait 0 --work-item ${item.id} -p`,
    gate.prompt,
    lines(MANY),
  );
  expect(team.totals.unfinished).toBe(MANY);
  expect((await world.ok("work ls")).items[0].turns).toHaveLength(MANY);
  const { agents } = await world.ok("agent mode job/* read_only");
  expect(agents.map(({ permissions }) => permissions)).toEqual(Array(MANY).fill("read_only"));
  expect((await world.ok("agent kill job/*")).agents).toHaveLength(MANY);
  expect(query(world, "SELECT count(*) FROM turns WHERE started_at IS NOT NULL")).toEqual([[2]]);
  expect((await world.fails("agent_stopped", "agent wait job/*")).result.turns).toHaveLength(MANY);
  expect(world.mostRows()).toBeLessThan(MOST_ROWS);
  expect((await world.ok("agent rm job/*")).agents).toHaveLength(MANY);
});

test("a full inbox is read in small transactions, and each letter once", async () => {
  const world = await meteredWorld();
  await world.ok("agent ask --name a", "@sh orcr agent send main hello");
  editStore(
    world,
    `WITH RECURSIVE counter (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter LIMIT 1999)
    INSERT INTO inputs (kind, state, sender, created_at, text)
    SELECT kind, state, sender, created_at, n FROM inputs, counter WHERE kind = 'mail'`,
  );
  const readings = await Promise.all([world.ok("inbox"), world.ok("inbox")]);
  const texts = readings.flatMap(({ messages }) => messages.map(({ text }) => text));
  expect([texts.length, new Set(texts).size]).toEqual([2000, 2000]);
  expect((await world.ok("inbox")).messages).toEqual([]);
  expect(world.mostRows()).toBeLessThan(MOST_ROWS);
});

test("a signal calls off many, and the key redoes them, in small transactions", async () => {
  const world = await meteredWorld();
  const gate = world.gate();
  const command = ["fanout --items - --concurrency 1 --key k --fail-fast -p", gate.prompt, lines(MANY)] as const;
  const caller = world.start(...command);
  await gate.reached();
  caller.child.kill("SIGTERM");
  expect((await caller.outcome()).result.totals.stopped).toBe(MANY);
  // The second joins the first's turns, and must not let more of them start.
  for (const replayed of [false, true])
    expect(await world.ok(...command, "--wait", "0")).toMatchObject({ replayed, totals: { unfinished: MANY } });
  expect(turns(world)).toEqual({ interrupted: MANY, running: 1, queued: MANY - 1 });
  expect(world.mostRows()).toBeLessThan(MOST_ROWS);
});

test("a parent that fails takes many children with it, in small transactions", async () => {
  const world = await meteredWorld({ max_live: 1 });
  const prompt = `@sh seq ${MANY} | orcr fanout --items - --wait 0 {item} >/dev/null\n@fail no`;
  await world.fails("agent_failed", "agent ask", prompt);
  await expect.poll(() => turns(world)).toEqual({ failed: 1, killed: MANY });
  expect(query(world, "SELECT count(*) FROM attempts")).toEqual([[1]]);
  expect(world.mostRows()).toBeLessThan(MOST_ROWS);
});

test("a run of many is paused, given a budget and stopped, in small transactions", async () => {
  const world = await meteredWorld({ max_live: 1 });
  const [gate, again] = [world.gate(), world.gate("again")];
  const script = `[ -e gate.reached ] && prompt='${again.prompt}' || prompt='${gate.prompt}'
    seq ${MANY} | orcr fanout --items - -p "$prompt"`;
  const { run } = await world.ok("workflow run w --wait 0 -- sh -c", script);
  await gate.reached();
  await world.ok("workflow pause", run.id);
  expect(turns(world)).toEqual({ interrupted: MANY });
  await world.ok("workflow resume --wait 0 --max-budget-usd 5", run.id);
  expect(query(world, "SELECT count(*) FROM nodes WHERE budget_ids = '[]'")).toEqual([[0]]);
  await again.reached();
  await world.ok("workflow stop", run.id);
  expect(query(world, "SELECT count(*) FROM nodes WHERE ended_at IS NULL OR budget_ids = '[]'")).toEqual([[0]]);
  expect(world.mostRows()).toBeLessThan(MOST_ROWS);
});

test("a budget that is given to a run of many covers its working agents first, and all when the verb returns", async () => {
  const world = await meteredWorld({ max_live: 1 });
  const gate = world.gate();
  const script = `[ -e gate.reached ] && exit
    seq ${MANY} | orcr fanout --items - --wait 0 -p 'x' --path many >/dev/null
    orcr agent kill 'many/*' && orcr agent run --name spender --detach -p '${gate.prompt}'; exit 1`;
  const command = ["workflow run w --key k", "--", "sh", "-c", script] as const;
  await world.orcr(...command);
  await gate.reached();
  editStore(
    world,
    `CREATE TABLE joined (path);
    CREATE TRIGGER joining AFTER UPDATE OF budget_ids ON nodes BEGIN INSERT INTO joined VALUES (new.path); END`,
  );
  const { run } = await world.ok(command[0], "--max-budget-usd", "5", ...command.slice(1));
  const joined = query(world, "SELECT path FROM joined ORDER BY rowid").flat();
  expect(joined.slice(0, 2)).toEqual([run.path, `${run.path}/spender`]);
  expect(joined).toHaveLength(MANY + 2);
  await world.ok(`agent kill /${run.path}/spender`);
});

test("a team that is half queued is not shown and holds no one up, and a caller with its key joins it", async () => {
  const world = await meteredWorld();
  const command = ["fanout --path job --items - --concurrency 1 --key k --wait 0 -p", world.gate().prompt] as const;
  const first = world.start(...command, haltedBy("SIGSTOP"));
  await expect.poll(() => world.exists("../halted")).toBe(true);
  const second = world.start(...command, lines(MANY));
  expect(await listed(world)).toBe(0);
  await world.fails("not_found", "agent kill job/*");
  await world.ok("agent ask hello");
  expect(turns(world)).toEqual({ completed: 1, queued: 50 });
  first.child.kill("SIGCONT");
  expect((await first.outcome()).result.replayed).toBe(false);
  expect((await second.outcome()).result.replayed).toBe(true);
  expect(turns(world)).toEqual({ completed: 1, running: 1, queued: MANY - 1 });
});

test.each(["SIGKILL", "SIGTERM"])("nothing is left of a team whose caller gets %s midway", async (signal) => {
  const world = await meteredWorld();
  const { item } = await world.ok("work add job");
  await world.start(`fanout --path job --items - --key k --work-item ${item.id} {item}`, haltedBy(signal)).done;
  expect(await listed(world)).toBe(0);
  const rows = ["nodes", "keys", "teams", "backlog", "attempts"].map((table) => `(SELECT count(*) FROM ${table})`);
  await expect.poll(() => query(world, `SELECT ${rows.join(" + ")}`)).toEqual([[0]]);
  await expect.poll(() => filesIn(`${world.orcrHome}/env`)).toEqual([]);
  expect((await world.ok("work ls")).items).toMatchObject([{ status: "pending" }]);
});

test("a team can be queued at once where a killed caller left half of one", async () => {
  const world = await meteredWorld({ max_live: 1 });
  const command = ["fanout --path job --items - --key k --wait 0 -p", world.gate().prompt] as const;
  await world.start(...command, haltedBy("SIGKILL")).done;
  await world.ok(...command, lines(MANY));
  expect(turns(world)).toEqual({ running: 1, queued: MANY - 1 });
});

test("if a late item can't start, none does", async () => {
  const world = await meteredWorld();
  await world.ok("agent ask --path job/60 --gc never hello");
  await world.fails("path_in_use", "fanout --path job --items - {item}", lines(70));
  expect(query(world, "SELECT path FROM nodes")).toEqual([["job/60"]]);
});

test("a kill whose caller is killed midway is finished, and starts none of them", async () => {
  const world = await meteredWorld({ max_live: 2 });
  await world.ok("fanout --path job --items - --fail-fast --wait 0 -p", world.gate().prompt, lines(MANY));
  await world.start("agent kill job/*", haltedBy("SIGKILL")).done;
  // It takes the path from one that the kill has yet to reach, and a slot from all of them.
  await world.ok(`agent ask --path job/${MANY - 1} hello`);
  await expect.poll(() => turns(world)).toEqual({ killed: MANY, completed: 1 });
  expect(query(world, "SELECT count(*) FROM turns WHERE started_at IS NOT NULL")).toEqual([[3]]);
});

test("many idle agents are reaped in small transactions", async () => {
  const world = await meteredWorld({ max_live: 1 });
  await world.ok("fanout --items - --wait 0 -p", world.gate().prompt, lines(MANY + 1));
  withStore(world, (store) =>
    store.exec(`UPDATE agents SET status = 'parked', gc_at = 1 WHERE status = 'queued';
      UPDATE turns SET status = 'completed', ended_at = 1 WHERE status = 'queued'`),
  );
  world.write("../rows", "");
  await world.ok("tick");
  await expect.poll(() => query(world, "SELECT count(*) FROM agents WHERE exit_reason = 'reaped'")).toEqual([[MANY]]);
  expect(world.mostRows()).toBeLessThan(MANY);
});
