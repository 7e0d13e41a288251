import { expect, test } from "vitest";
import { hashOf } from "../../src/core/keys/terms.js";
import { draftFork } from "../../src/services/start/fork.js";
import { settingsRig } from "./settings-rig.js";

// Stores hold these hashes. If one changes, a workflow that is resumed redoes its steps, or a key conflicts with itself.

const LIMITS = { maxIterations: 5, maxTokens: 100, maxBudgetUsd: 2, timeout: 5000 };
const ACCESS = {
  addDir: ["/usr/share", "/usr/lib"],
  network: false,
  allowHost: ["b.org", "a.org"],
  trustProject: true,
};
const FORK = { name: "one", model: "m", effort: "high", permissions: "bypass", gc: "never", label: "l", detach: true };
const servers = { docs: { server: {}, recipe: { template: { url: "http://docs.invalid", headers: {} } } } };
const EVERYTHING = {
  ...FORK,
  ...LIMITS,
  ...ACCESS,
  agent: "claude",
  cwd: "/usr/share",
  host: "headless",
  profile: "tester",
  persona: "p",
  allowedTools: ["shell", "read"],
  keepProcesses: true,
  surface: "lane",
  mcpConfig: "mcp.json",
  mcpServers: servers,
};

test("a step and a key's terms hash as they did when they were stored", async () => {
  const { draft, keyOf, root } = settingsRig();
  const plain = await draft({});
  const source = { ...plain, id: "source", path: "source", budget_ids: [] };
  const drafts = {
    plain,
    profile: await draft({ profile: "reviewer", path: "a/{rand}" }),
    everything: await draft(EVERYTHING),
    plainFork: await draftFork(root, source, {}, { env: {} }),
    fork: await draftFork(root, source, { ...FORK, ...LIMITS, ...ACCESS }, { env: {} }),
  };
  const each = (read) => Object.fromEntries(Object.entries(drafts).map(([name, one]) => [name, read(one)]));
  expect(each((one) => keyOf(one, null).request)).toMatchInlineSnapshot(`
    {
      "everything": "f35bd538109d0025732c1827890491758db86b16d3526d2cf4025348fa728e68",
      "fork": "847c991e7f12b4a49c2dd6743cac52fcb80e96b49ff0c4137b995467c3b55aa9",
      "plain": "2ec66cf5ee863f6c2dfa9ffb75008986b0e2909c776a1621c25c6c00c0c5adfc",
      "plainFork": "af854d96db2a3ebb5eba5c9499923488b1a3906680f9943fe5bb1ce24b9fd565",
      "profile": "58bd1787fe96c94f72e266a6724d568730520dbb4c82d3c19103e1eef54f7f41",
    }
  `);
  expect(each((one) => hashOf(keyOf(one, "k").terms.named))).toMatchInlineSnapshot(`
    {
      "everything": "22223883293340af9f48fa32a30b3fe80d087019162975324f999f0d73b38352",
      "fork": "369b6f9a06d79c34c5389234b74938246c9fb2b745fcd040c36c5fae7e1ad045",
      "plain": "963abbb91d12a34eb6f642f4db30305e0150d4bff37434d59454b8f5bc47d6db",
      "plainFork": "1507a49087378f91e0ec597522671b7b09d5fc46a7bdc98655ebabefd21d9ec6",
      "profile": "28a2b524b1faab2e2a1d93d2802502e4d22b52066556ff53ef1054701f90f2ec",
    }
  `);
  // A later setting adds a default, which a stored key doesn't have and so doesn't compare.
  expect(keyOf(plain, "k").terms.defaults).toMatchObject({
    add_dirs: "4f53cda18c2baa0c",
    allow_hosts: "4f53cda18c2baa0c",
    allowed_tools: "74234e98afe7498f",
    effort: "74234e98afe7498f",
    keep_processes: "fcbcf165908dd18a",
    mcp_servers: "44136fa355b3678a",
    model: "74234e98afe7498f",
    network: "fcbcf165908dd18a",
    permissions: "1871de04d1a88117",
    persona: "74234e98afe7498f",
    profile: "74234e98afe7498f",
    provider: "389432cbf83f3d1b",
    trust_project: "fcbcf165908dd18a",
  });
});
