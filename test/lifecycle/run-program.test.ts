import { expect, onTestFinished, test } from "vitest";
import { runProgram } from "../../src/os/run.js";

const options = { env: { PATH: "/usr/bin:/bin" }, timeoutMs: 60_000 };
const shell = (script: string): string[] => ["/bin/sh", "-c", script];
/** Leaves a child that has the pipes, until they are closed. */
const LEAVE_CHILD = "(while echo; do sleep 0.1; done) &";

test("a program gets its input and only the given environment, and its output comes back unchanged", async () => {
  const result = await runProgram(shell('cat; echo "[$HOME]" >&2; exit 3'), { ...options, input: "a\n\n" });
  expect(result).toMatchObject({ ok: false, stdout: "a\n\n", stderr: "[]\n", ending: "exited with code 3" });
});

test.each([
  ["/no/such/program", "ENOENT"],
  ["/dev/null/program", "ENOTDIR"],
])("%s can't be started", async (program, startError) => {
  expect(await runProgram([program], options)).toMatchObject({ ok: false, timedOut: false, startError });
});

test("output that was cut at the limit is no success", async () => {
  expect(await runProgram(shell("echo 1234567890"), { ...options, maxBuffer: 5 })).toMatchObject({ ok: false });
});

test("a child that keeps the pipes open delays neither the timeout nor an abort", async () => {
  const late = await runProgram(shell(LEAVE_CHILD), { ...options, timeoutMs: 50 });
  expect(late).toMatchObject({ ok: false, timedOut: true, ending: "ran for over 50 ms" });
  const aborted = await runProgram(shell(LEAVE_CHILD), { ...options, signal: AbortSignal.timeout(50) });
  expect(aborted).toMatchObject({ ok: false, timedOut: false });
});

test("with onOutput the result doesn't wait for such a child", async () => {
  let output = "";
  const onOutput = (text: string): string => (output += text);
  const result = await runProgram(shell("sleep 600 & echo $!"), { ...options, onOutput });
  const pid = Number.parseInt(output, 10);
  onTestFinished(() => void process.kill(pid));
  expect(result.ok).toBe(true);
  expect(process.kill(pid, 0)).toBe(true);
});
