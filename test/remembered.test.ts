import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadUserConfig } from "../src/config/load.js";
import { installationKey, remembered } from "../src/os/cache/remembered.js";
import { Home } from "../src/os/home.js";

/** A folder, and a way to move the clock on. */
function setUp() {
  const folder = mkdtempSync(join(tmpdir(), "orcr-"));
  vi.useFakeTimers({ toFake: ["Date"] }).stubGlobal("ORCR_VERSION", "1.0.0");
  onTestFinished(() => {
    vi.useRealTimers();
    rmSync(folder, { recursive: true });
  });
  return { folder, pass: (ms: number) => vi.setSystemTime(Date.now() + ms) };
}

test("an answer lasts for an hour under the same key, and a problem not at all", async () => {
  const { folder, pass } = setUp();
  const ask = (answer: string, { key = "a", refresh = false } = {}) =>
    remembered({ file: join(folder, "answer"), key, refresh, lasts: (one) => one !== "problem" }, () => answer);
  expect([await ask("one"), await ask("two")]).toEqual(["one", "one"]);
  pass(3_600_000);
  expect([await ask("three"), await ask("four", { key: "b" }), await ask("five")]).toEqual(["three", "four", "five"]);
  expect([await ask("problem", { refresh: true }), await ask("six")]).toEqual(["problem", "six"]);
});

test("an installation's key changes when a folder of the PATH appears", () => {
  const { folder } = setUp();
  const keyNow = () => installationKey("/bin/sh", { PATH: `/bin:${folder}/bin` });
  const before = keyNow();
  expect(keyNow()).toBe(before);
  writeFileSync(join(folder, "bin"), "");
  expect(keyNow()).not.toBe(before);
});

test("config is remembered once its file has settled, until it changes, and never with a secret", async () => {
  const { folder, pass } = setUp();
  const home = new Home({ ORCR_HOME: folder });
  const isKept = () => existsSync(home.path("cache", "config.json"));
  writeFileSync(home.config, '{"max_live": 1}');
  expect([await loadUserConfig(home), isKept()]).toEqual([{ max_live: 1 }, false]);
  pass(60_000);
  expect([await loadUserConfig(home), isKept()]).toEqual([{ max_live: 1 }, true]);
  writeFileSync(home.config, '{"max_live": 22}');
  expect(await loadUserConfig(home)).toEqual({ max_live: 22 });
  const secret = { providers: { claude: { env: { API_KEY: "4f9c1e7a5b3d8f20" } } } };
  writeFileSync(home.config, JSON.stringify(secret));
  expect([await loadUserConfig(home), isKept()]).toEqual([secret, false]);
});
