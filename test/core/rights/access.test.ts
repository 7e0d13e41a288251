import { expect, test } from "vitest";
import { editableFolders, narrow } from "../../../src/core/rights/access.js";

const HELD = { cwd: "/work", add_dirs: ["/docs"], network: false, allow_hosts: ["*.a.test"] };

test("bounds are narrowed to those that are held, and the rest is named", () => {
  const wanted = { add_dirs: ["/work/sub", "/docs", "/docs2"], network: false, allow_hosts: ["x.a.test", "a.test"] };
  expect(narrow(wanted, HELD)).toEqual({
    access: { add_dirs: ["/work/sub", "/docs"], network: false, allow_hosts: ["x.a.test"] },
    beyond: ["the folder /docs2", "the host a.test"],
  });
});

test("the network is narrowed to the hosts that are held, and itself covers every host", () => {
  const [network, host] = [
    { add_dirs: [], network: true, allow_hosts: [] },
    { add_dirs: [], network: false, allow_hosts: ["b.test"] },
  ];
  expect(narrow(network, HELD)).toEqual({ access: { ...host, allow_hosts: ["*.a.test"] }, beyond: ["the network"] });
  expect(narrow(host, { ...HELD, network: true })).toEqual({ access: host, beyond: [] });
});

test("an agent that may edit can write its cwd and its added folders", () => {
  expect(["workspace", "read_only"].map((permissions) => editableFolders({ ...HELD, permissions }))).toEqual([
    ["/work", "/docs"],
    [],
  ]);
});
