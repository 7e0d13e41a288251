import { expect, test } from "vitest";
import { herdrSession } from "../hosts/sessions.js";
import { HERDR } from "../panes/hosts.js";
import { expectGolden } from "../support/golden.js";
import { setSwitches } from "../support/herdr/places.js";
import { createWorld } from "../support/world.js";

const NO_MOCK = { env: { ORCR_ALLOW_MOCK_PROVIDER: undefined } };

test("it shows the store, the hosts, the counts and the next deadline, under either name", async () => {
  const world = await createWorld();
  await world.ok("agent ask -a mock --gc auto hi");
  await world.ok("agent ask -a mock hi");
  const { envelope } = await world.orcr("status");
  expect(await world.ok("server status")).toEqual(envelope.result);
  expect(envelope.result.hosts.tmux.version).toMatch(/^\d/);
  envelope.result.hosts.tmux.version = envelope.result.store.version = "<version>";
  envelope.result.integrations = { mock: envelope.result.integrations.mock };
  await expectGolden(world, "status.json", envelope);
  expect((await world.orcr("status --check")).warnings).toEqual(["herdr was not checked: it is not installed."]);
});

test("a newcomer is told what is missing, and each fix works", async () => {
  const world = await createWorld({ config: { host: "herdr", default_provider: "clod" } });
  const problems = async () => (await world.ok("status", NO_MOCK)).advice.map(({ problem }) => problem);
  const [{ fix }] = (await world.fails("host_unavailable", "status --check", NO_MOCK)).result.advice;
  await world.sh(fix.split("`")[1]);
  expect(await problems()).toEqual([
    "No agent CLI is installed.",
    "herdr is the host in config, but is not installed.",
  ]);

  const installed = await createWorld({ programs: ["claude"], config: { host: "tmux" } });
  installed.write("../bin/tmux", '#!/bin/sh\nif [ "$1" = -V ]; then echo tmux 3.0a; fi', 0o755);
  const { advice } = await installed.ok("status", { env: { ANTHROPIC_API_KEY: undefined } });
  expect(advice).toEqual([
    { problem: "claude is not logged in.", fix: expect.stringContaining("claude auth login") },
    { problem: "tmux 3.0a is too old.", fix: expect.stringContaining("3.2 or later") },
  ]);
});

test("--check fails on drift and on an old protocol, and keeps the report", async () => {
  const world = await createWorld({ programs: ["herdr"] });
  expect((await world.ok("status --check")).hosts.herdr).toMatchObject({ version: "0.8.2", running: false, drift: [] });
  await herdrSession(world, "orcr").start();
  setSwitches(world.env, { dropFromSchema: ["layout.apply"] });
  expect((await world.ok("status")).hosts.herdr.drift).toBeNull();
  const { result, error } = await world.fails("protocol_mismatch", "status --check");
  expect([result.hosts.herdr.drift, error.details.drift]).toEqual(Array(2).fill(["layout.apply is gone."]));

  setSwitches(world.env, { protocol: 18 });
  expect(await world.ok("status")).toMatchObject({
    hosts: { herdr: { running: true, orphan_panes: null, error: { code: "protocol_mismatch" } } },
    advice: [{ problem: expect.stringContaining("protocol 18") }],
  });
  await world.fails("protocol_mismatch", "agent ask -a mock hi");
});

test("orphan and unmarked panes are listed and never touched; a restarted agent's is neither", async () => {
  const world = await HERDR.createWorld({});
  const session = herdrSession(world, "orcr");
  for (const path of ["team/a", "team/b"]) await world.ok("agent ask -a mock --gc never --path", path, "hi");
  for (const label of ["team/gone", "My notes", undefined]) await session.open(["sleep", "600"], label);
  const strays = {
    orphan_panes: [{ label: "team/gone", workspace: "theirs" }],
    unmarked_panes: [{ label: "My notes" }, { label: null }],
  };
  expect(await world.ok("status")).toMatchObject({
    hosts: { herdr: { running: true, ...strays } },
    advice: [{ problem: expect.stringContaining("team/gone") }],
  });
  await session.stop();
  await world.ok("agent kill team/b");
  await session.start();
  expect((await world.ok("status")).hosts.herdr).toMatchObject(strays);
  await world.ok("agent kill /**");
  expect(await session.labels()).toEqual(["team/gone", "My notes", null]);
});
