import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { configSchema } from "../../src/config/schema.js";
import { DEFAULT_SETTINGS, ROWS } from "../../src/config/settings.js";
import { CAPABILITIES } from "../../src/contract/vocabulary.js";
import { identifyCaller } from "../../src/core/rights/caller.js";
import { getProvider } from "../../src/providers/registry.js";
import { dispatch } from "../../src/services/runtime/dispatch.js";
import { draftFork } from "../../src/services/start/fork.js";
import { launchFor } from "../../src/services/start/launch.js";
import { settingsRig } from "./settings-rig.js";

// Walks the table of settings, and holds what each row declares against what orcr does. A new row is covered as it is.

const VERBS = {
  "agent/run": ["start", "turn"],
  "agent/ask": ["start", "turn"],
  fanout: ["start", "turn"],
  "agent/fork": ["fork", "turn"],
  verify: ["verify", "turn"],
  "agent/resume": ["turn"],
};

/** A value that is not the default: by the setting's name, else by its type, else the last of its choices. */
const BY_NAME = {
  fallback: ["claude"],
  cwd: "/usr/share",
  profile: "bare",
  permissions: "read_only",
  mcp_servers: ["docs"],
};
const BY_TYPE = {
  text: "high",
  title: "A title",
  provider: "claude",
  toggle: true,
  count: 7,
  dollars: 2.5,
  duration: 5000,
  folders: ["/usr/lib"],
  hosts: ["docs.invalid"],
  names: ["read"],
};
const SERVER = { url: "http://docs.invalid", headers: {} };
const SERVERS = { docs: { server: SERVER, recipe: { template: SERVER, literals: [], file: null } } };

/** Another value for these needs a pane host or a git repository. The tests of hosts and worktrees have those. */
const NEEDS_PROGRAMS = ["host", "worktree", "base", "setup"];

/** Where a draft has the settings that are not stored with the rest. */
const UNSTORED = {
  name: ({ template }) => template,
  path: ({ template }) => template,
  provider: ({ provider }) => provider,
  max_budget_usd: ({ budgetUsd }) => budgetUsd,
  detach: ({ detached }) => detached,
};

describe.each(ROWS)("%s", (name, { flag, from, rules }) => {
  const value = BY_NAME[name] ?? BY_TYPE[flag.type] ?? flag.type.at(-1);
  const given = { [flag.name]: value, ...(name === "mcp_servers" && { mcpServers: SERVERS }) };
  const read = (draft) => (rules.stored ? draft.settings[name] : UNSTORED[name](draft));
  const has = (draft) => JSON.stringify(read(draft)) === JSON.stringify(value);
  const inProcess = test.skipIf(NEEDS_PROGRAMS.includes(name));

  function setUp() {
    const rig = settingsRig();
    // So that a setting which only some providers have can be tried too.
    const capabilities = vi.spyOn(getProvider("codex", rig.runtime.config).headless, "capabilities", "get");
    capabilities.mockReturnValue(Object.keys(CAPABILITIES));
    onTestFinished(() => capabilities.mockRestore());
    // --keep-processes needs bypass.
    const base = { default_provider: "codex", permissions: "bypass", profiles: { bare: {} } };
    const configure = (config = {}) => rig.configure(configSchema.parse({ ...base, ...config }));
    const create = async (request) => {
      // An agent that is never collected sets no timer, so no process is started.
      const blueprint = await rig.draft({ gc: "never", ...request });
      return rig.runtime.store.agents.get(
        dispatch(rig.runtime, { type: "IdleForkRequested", caller: rig.root.caller, blueprint, key: null }).id,
      );
    };
    const childOf = ({ id }, request = {}) =>
      rig.draft(request, { ...rig.root, caller: identifyCaller(rig.runtime.store, id) });
    configure();
    return { ...rig, reset: rig.configure, configure, create, childOf, capabilities };
  }

  test("is a flag of its verbs and no others, in the contract and in the reference", async () => {
    for (const [verb, groups] of Object.entries(VERBS)) {
      const { input } = (await import(resolve(`src/verbs/${verb}.ts`))).default;
      expect(flag.name in input, verb).toBe(groups.some((group) => flag.verbs.includes(group)));
    }
    const dashed = flag.name.replace(/[A-Z]/g, (upper) => `-${upper.toLowerCase()}`);
    expect(readFileSync("docs/reference/settings.md", "utf8")).toContain(`| \`--${dashed}\` |`);
    expect(readFileSync("contract/commands.json", "utf8")).toContain(`"--${dashed}"`);
  });

  inProcess("has the flag's value, or else its default", async () => {
    const { draft, reset, root } = setUp();
    expect(read(await draft(given))).toEqual(value);
    reset();
    if (rules.stored) expect(read(await draft({}))).toEqual(name === "cwd" ? root.cwd() : flag.default);
  });

  inProcess("comes from a profile and from config under the names that it declares", async () => {
    const { draft, configure } = setUp();
    const profile = { profiles: { role: { [from.profile ?? name]: value } } };
    const key = { [from.config ?? name]: value };
    const config = from.parent === "same provider" ? { providers: { codex: key } } : key;
    expect(configSchema.safeParse(profile).success).toBe(from.profile !== null);
    expect(configSchema.safeParse(config).success).toBe(from.config !== null);
    if (from.profile) {
      configure(profile);
      expect(read(await draft({ profile: "role" }))).toEqual(value);
    }
    if (from.config) {
      configure(config);
      expect(read(await draft({}))).toEqual(value);
    }
  });

  inProcess("passes to a child only if it says so", async () => {
    const { create, childOf } = setUp();
    const parent = await create(given);
    expect(has(await childOf(parent))).toBe(from.parent !== false);
    if (from.parent === "same provider") expect(has(await childOf(parent, { agent: "claude" }))).toBe(false);
  });

  inProcess("is copied or reset in a fork, unless the fork's flag gives it", async () => {
    const { create, root } = setUp();
    expect(has(await draftFork(root, await create(given), {}, { env: {} }))).toBe(from.fork === "copy");
    if (flag.verbs.includes("fork") || flag.verbs.includes("turn"))
      expect(read(await draftFork(root, await create({}), given, { env: {} }))).toEqual(value);
  });

  test("tells keys and steps apart, or is replaced by a retry, as it says", async () => {
    const { draft, keyOf } = setUp();
    const plain = await draft({});
    const stored = rules.stored && { [name]: value };
    const other = NEEDS_PROGRAMS.includes(name)
      ? { ...plain, request: given, settings: { ...plain.settings, ...stored } }
      : await draft(given);
    const differs = keyOf(other, "k").differsFrom({ terms: keyOf(plain, "k").terms });
    expect(differs).toEqual(rules.key === "match" ? [name] : []);
    // A workflow's steps differ by their names too.
    const isOtherStep = rules.key === "match" || name === "name" || name === "path";
    expect(keyOf(other, null).request !== keyOf(plain, null).request).toBe(isOtherStep);
    const { standbys, ...named } = other.namedLimits;
    expect(standbys?.map(({ provider }) => provider)).toEqual(name === "fallback" ? value : undefined);
    expect(named).toEqual(rules.key === "replace" ? { [name]: value } : {});
  });

  inProcess("needs its capability and no other", async () => {
    const { draft, capabilities } = setUp();
    const [needed] = rules.needs ?? [];
    // A budget has a check of its own, since with a price in config it needs only tokens.
    capabilities.mockReturnValue([needed ?? "usage"]);
    await draft(given);
    if (!needed) return;
    capabilities.mockReturnValue(Object.keys(CAPABILITIES).filter((capability) => capability !== needed));
    await draft({});
    await expect(draft(given)).rejects.toMatchObject({ failure: { details: { capability: needed } } });
  });

  test.runIf(rules.stored && !NEEDS_PROGRAMS.includes(name))(
    "reaches the provider, and has its default in an agent stored without it",
    async () => {
      const { create, runtime } = setUp();
      vi.stubGlobal("ORCR_DIST", "/nowhere");
      const agent = await create(given);
      expect(launchFor(runtime, agent, { options: { schema: null } }, "token")[name]).toEqual(value);
      runtime.store.db.run(`UPDATE agents SET settings = json_remove(settings, '$.${name}')`);
      expect(runtime.store.agents.get(agent.id).settings[name]).toEqual(DEFAULT_SETTINGS[name]);
    },
  );
});
