import { spawn } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { parsePs, readProcessTable } from "../../src/os/processes/table.js";

function start(script: string, env: Record<string, string>) {
  const child = spawn("/bin/sh", ["-c", script, script], { env, stdio: "ignore" });
  onTestFinished(() => void child.kill("SIGKILL"));
  return () => readProcessTable(child.pid)[0].environment;
}

test("a process keeps its environment while it turns into another program", () => {
  const environment = start('exec /bin/sh -c "$0" "$0"', { MARK: "kept" });
  const readings = Array.from({ length: 2000 }, environment);
  expect(readings.filter((reading) => !reading.includes("MARK=kept"))).toHaveLength(0);
});

test("one that has cleared its environment has none", async () => {
  await expect.poll(start("exec /usr/bin/env -i /bin/sleep 600", { MARK: "cleared" })).toEqual([]);
});

test("on macOS a process is in the session of the leader above it, and an orphan in that of its group", () => {
  const started = "Tue Jan  5 10:00:00 2027";
  const listing = [
    `    1     0     1 Ss   ${started} /sbin/launchd`,
    `  100     1   100 Ss   ${started} /usr/local/bin/claude ORCR_LAUNCH=a`,
    `  101   100   101 S    ${started} node server.js ORCR_LAUNCH=a`,
    `  102   100   102 Ss   ${started} /bin/zsh -c make ORCR_LAUNCH=a`,
    `  103   102   103 R+   ${started} make`,
    `  104     1   102 S    ${started} sleep 600`,
    `  105   100   100 Z    ${started} <defunct>`,
    "",
  ].join("\n");
  expect(parsePs(listing).map(({ pid, session, name }) => [pid, session, name])).toEqual([
    [1, 1, "launchd"],
    [100, 100, "claude"],
    [101, 100, "node"],
    [102, 102, "zsh"],
    [103, 102, "make"],
    [104, 102, "sleep"],
  ]);
});
