import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { expectGolden } from "../support/golden.js";
import { createWorld } from "../support/world.js";

// The tests of each verb and error hold its output against its file. These see to it that none is without one.

const { verbs, exit_codes } = JSON.parse(readFileSync("contract/commands.json", "utf8"));

function golden(name: string) {
  return existsSync(`golden/${name}.json`) ? JSON.parse(readFileSync(`golden/${name}.json`, "utf8")) : null;
}

test("`server status` on a new home, and `agent attach` with no terminal", async () => {
  const world = await createWorld({ newHome: true });
  const { envelope } = await world.orcr("server status");
  envelope.result.hosts.tmux.version = envelope.result.store.version = "<version>";
  await expectGolden(world, "server/status.json", envelope);
  await world.ok("agent ask --name a hello");
  await expectGolden(world, "agent/attach.json", (await world.orcr("agent attach a")).envelope);
});

test("every verb has a golden file, with its own kind of result", () => {
  const lacking = verbs.filter(({ name, reference: { kinds } }) => {
    const output = golden(name.replaceAll(" ", "/"));
    return output === null || (kinds.length > 0 && !kinds.includes(output.kind));
  });
  expect(lacking.map(({ name }) => name)).toEqual([]);
});

test("every error code has a golden file, with that code and a hint", () => {
  const lacking = Object.keys(exit_codes).filter((code) => {
    const error = golden(`errors/${code}`)?.error;
    return error?.code !== code || !error.hint;
  });
  expect(lacking).toEqual([]);
});
