import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { sumUsage } from "../../src/contract/usage.js";
import { HOUR, movableClock } from "../support/clock.js";
import { withStore } from "../support/store.js";
import { createWorld } from "../support/world.js";
import { RELEASES, readingsOf, restoreHome } from "./home.js";
import { broken, promisesOf, publishedContract } from "./promises.js";

/** A world with the release's settled home, at the time when that was recorded, since `usage` looks back only so far. */
async function openHome(release: string, programs: string[] = []) {
  const world = await createWorld({ newHome: true, programs });
  restoreHome(world, `test/releases/${release}/home`);
  const readings = readingsOf(world, `test/releases/${release}`);
  movableClock(world).jump(Date.parse(readings["loop ls"].loops[0].created_at) + HOUR - Date.now());
  return { world, readings };
}

describe.each(RELEASES)("release %s", (release) => {
  test("nothing of its contract is removed, renamed or retyped", async () => {
    const released = readFileSync(`test/releases/${release}/contract.txt`, "utf8").trim().split("\n");
    expect(broken(released, await promisesOf(publishedContract()))).toEqual([]);
  });

  test("its home opens whole, and the work in it goes on", async () => {
    const { world, readings } = await openHome(release);
    for (const [command, result] of Object.entries(readings)) {
      expect((await world.orcr(command)).result, command).toMatchObject(result);
    }
    expect(withStore(world, (store) => store.pragma("integrity_check", { simple: true }))).toBe("ok");

    const { agents } = await world.ok("agent ls --all");
    const { total } = await world.ok("usage");
    const paidHere = agents.filter(({ path }) => path !== "imported");
    expect(total).toEqual(sumUsage(paidHere.map(({ usage }) => usage)));
    expect(total.cost_usd).toBe(0.25);

    const recalled = await world.ok("agent resume review/auth @recall");
    expect(recalled).toMatchObject({ continuity: "verified", text: expect.stringContaining("Now fix it") });
    expect(await world.ok("agent answer asking two")).toMatchObject({ status: "completed", turn_number: 1 });
    const keyed = await world.ok("agent ask --name keyed --key once", "@cost 0.25\n@say paid for", { cwd: "/" });
    expect(keyed).toMatchObject({ replayed: true, text: "paid for" });
    world.write("../go", "");
    expect(await world.ok("workflow resume audit")).toMatchObject({ stdout: "first\n", run: { status: "completed" } });
    expect((await world.ok("agent ls --all audit/**")).agents).toHaveLength(1);
  });

  test("its keys replay under new defaults, and conflict with what their agents didn't have", async () => {
    const { world } = await openHome(release, ["codex"]);
    const { permissions } = await world.agent("keyed");
    const calls = [
      (flags: string) => world.orcr(`agent ask --key once ${flags}`, "@cost 0.25\n@say paid for", { cwd: "/" }),
      (flags: string) => world.orcr(`fanout --key batch --items ["a","b"] ${flags}`, "Read {item}", { cwd: "/" }),
    ];
    for (const setting of ["default_provider mock", "providers.mock.model newer", "permissions edit"])
      await world.ok(`config set ${setting}`);
    for (const call of calls) {
      for (const flags of ["", `-a mock --permissions ${permissions}`]) expect((await call(flags)).result.replayed).toBe(true);
      const { error } = await call("--persona kind --model other --permissions plan");
      expect(error.details.differs).toEqual(["model", "permissions", "persona"]);
      expect((await call("--check true")).error.details.differs).toEqual([release === "0.1.0" ? "request" : "check"]);
    }
    await world.ok("config set default_provider codex");
    for (const call of calls) expect((await call("")).result.replayed).toBe(true);
  });

  test.runIf(release !== "0.1.0")("its changes, landings, fallbacks, imports and hooks go on", async () => {
    const { world } = await openHome(release);
    await world.ok("agent undo notes");
    expect(world.read("notes.txt")).toBe("draft");
    await world.ok("agent undo undone --redo");
    expect(world.read("undone.txt")).toBe("back");
    await world.ok("agent undo imported");
    expect(world.exists("imported.txt")).toBe(false);
    for (const name of ["imported", "fallen"]) {
      expect(await world.ok(`agent resume ${name} @recall`)).toMatchObject({ continuity: "verified", turn_number: 2 });
    }
    expect((await world.ok("agent resume landed", "@sh cat landed.txt")).text).toBe("done");

    world.write("../go", "");
    await world.ok("workflow resume audit");
    expect((await world.ok("workflow logs audit")).text.match(/To the run/g)).toHaveLength(2);
    await expect.poll(() => world.exists("../ended") && world.read("../ended")).toBe("completed\n");
  });
});

const verbOf = (contract, name: string) => contract.commands.verbs.find((verb) => verb.name === name).reference;
const flagOf = (contract, name: string) => verbOf(contract, "agent ask").parameters.find((one) => one.name === name);

test.each([
  ["a verb is removed", ({ commands }) => commands.verbs.shift(), "orcr agent adopt"],
  ["a flag is renamed", (all) => Object.assign(flagOf(all, "--cwd"), { name: "--dir" }), "orcr agent ask --cwd: string"],
  ["a choice is removed", (all) => flagOf(all, "--host").choices.pop(), "orcr agent ask --host tmux"],
  ["a flag is required", (all) => Object.assign(flagOf(all, "--key"), { required: true }), "orcr agent ask requires --key"],
  ["an exit code moves", ({ commands }) => Object.assign(commands.exit_codes, { timeout: 1 }), "error timeout exits 5"],
  ["a variable is removed", ({ commands }) => delete commands.variables.ORCR_ID, "variable ORCR_ID"],
  ["a field is retyped", ({ schemas }) => schemas.turn.properties.text.type.pop(), "<turn>.text: null|string"],
  ["a field may be absent", ({ schemas }) => schemas.turn.required.shift(), "<turn>.agent: <agent_object>"],
  ["a status is removed", ({ schemas }) => schemas.turn.properties.status.enum.pop(), "<turn>.status = lost"],
])("the comparison notices when %s", async (_what, change, line) => {
  const { commands, schemas } = publishedContract();
  // Other schemas hold copies of it.
  const contract = { commands, schemas: { turn: schemas.turn } };
  const before = await promisesOf(contract);
  change(contract);
  const lost = broken(before, await promisesOf(contract));
  expect(lost).toContain(line);
});
