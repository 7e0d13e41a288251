import { expect, test } from "vitest";
import type { Agent } from "../../src/contract/agent.js";
import { type Client, makeHandle } from "../../src/frontends/sdk/handles.js";

test("an unmanaged agent's dataDir throws when it is read, and not when the agent is printed", () => {
  const agent = { id: "1", path: "unmanaged/own/p1", ref: "/unmanaged/own/p1", data_dir: null } as Agent;
  const printed = JSON.stringify(agent);
  makeHandle({} as Client, agent, agent);
  expect(JSON.stringify(agent)).toBe(printed);
  expect(() => Reflect.get(agent, "dataDir")).toThrow(expect.objectContaining({ code: "unsupported" }));
});
