import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { expectGolden } from "../support/golden.js";
import { createWorld } from "../support/world.js";

const committed = (path) => JSON.parse(readFileSync(path, "utf8"));

test("--full is the committed contract, and needs no home", async () => {
  const world = await createWorld({ newHome: true });
  const { version, schemas, ...contract } = await world.ok("contract --full");
  expect({ ...contract, schemas: schemas.names }).toEqual(committed("contract/commands.json"));
  expect(version).toBe(committed("package.json").version);
  expect(world.exists(world.orcrHome)).toBe(false);
});

test("the plain form has every verb, in a fraction of the size", async () => {
  const world = await createWorld();
  const [plain, full] = await Promise.all([world.orcr("contract"), world.orcr("contract --full")]);
  expect(plain.result.verbs).toEqual(full.result.verbs.map((verb) => ({ ...verb, reference: null })));
  expect(plain.stdout.length).toBeLessThan(full.stdout.length / 3);
});

test("--verb gives one verb", async () => {
  const world = await createWorld();
  await expectGolden(world, "contract.json", (await world.orcr("contract --verb", "agent kill")).envelope);
  expect((await world.fails("not_found", "contract --verb", "agent kil")).error.hint).toContain("agent kill");
});

test.each(["envelope", "event", "manifest", "turn", "config"])("--schema %s is self-contained", async (name) => {
  const world = await createWorld();
  const { schema } = await world.ok("contract --schema", name);
  expect(schema).toEqual(committed(`schemas/${name}.json`));
  expect(new Ajv({ strict: false, logger: false }).validate(schema, "not an object")).toBe(false);
});
