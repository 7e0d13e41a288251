import { expect, test } from "vitest";
import { DEFAULT_SETTINGS } from "../../../src/config/settings.js";
import { requireCapability, requirePrice, requireSettingsSupported } from "../../../src/core/rights/support.js";
import { Core, refusalOf } from "../support/core.js";

const PRICE = { input: 1, cached_input: 0, output: 2 };

const subject = (provider: string, settings = {}, host = "headless") => ({
  provider,
  host,
  settings: { ...DEFAULT_SETTINGS, ...settings },
});

test("a capability is that of a provider on a host", () => {
  const core = new Core();
  expect(refusalOf(() => requireCapability(core, subject("mock"), "raw", "--raw"))).toBe(null);
  expect(refusalOf(() => requireCapability(core, subject("mock", {}, "tmux"), "raw", "--raw"))).toMatchObject({
    code: "unsupported",
    details: { provider: "mock", host: "tmux", capability: "raw" },
  });
});

test("a setting or a mode that the provider lacks is refused, never dropped", () => {
  const core = new Core({ providers: { other: { acp: ["other"] } } });
  const refusal = (...args: Parameters<typeof subject>) =>
    refusalOf(() => requireSettingsSupported(core, subject(...args)));
  expect([refusal("mock"), refusal("codex", { surface: "task" })]).toEqual([null, null]);
  expect(refusal("mock", { surface: "task" })).toMatchObject({
    code: "unsupported",
    details: { capability: "task_surface" },
  });
  expect(refusal("other", { permissions: "read_only" })).toMatchObject({
    code: "unsupported",
    hint: expect.stringContaining("bypass"),
  });
});

test.each([
  ["claude", {}, undefined],
  ["codex", {}, "unsupported"],
  ["codex", { other: PRICE }, "unsupported"],
  ["codex", { m: PRICE }, undefined],
  ["codex", { "*": PRICE }, undefined],
  ["gemini", {}, "unsupported"],
  ["gemini", { m: PRICE }, undefined],
  ["cursor", { "*": PRICE }, "unsupported"],
])("a budget on %s, with the prices %j, is refused with: %s", (provider, prices, code) => {
  const core = new Core({ providers: { [provider]: { prices } } });
  expect(refusalOf(() => requirePrice(core, subject(provider, { model: "m" })))?.code).toBe(code);
});
