import { spawn } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { readProcessTable } from "../../src/os/process-table.js";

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
