import type { Call } from "../agents/call.js";
import { until, type WaitEnd } from "../agents/waits/until.js";
import { VERSION } from "../contract/envelope.js";
import { LIMITS } from "../contract/limits.js";
import type { Log, LogLine } from "../contract/run.js";
import type { RunRow } from "../store/runs.js";
import { logFile, readLog } from "./log.js";
import { tendRuns } from "./supervision.js";
import { runView } from "./views.js";

const NEWLINE = 0x0a;

interface Tail {
  run: RunRow;
  bytes: Buffer;
  start: number;
}

/** The end of these runs' logs, read as one. `runs` are newest first. */
export function logOf(call: Call, runs: RunRow[], lines: number | undefined): Log {
  const tails = tailsOf(call, runs, lines);
  return {
    runs: tails.map(({ run }) => runView(call.runtime, run)),
    text: tails.map(({ bytes }) => bytes.toString()).join(""),
    truncated: tails.length < runs.length || Boolean(tails[0]?.start),
  };
}

interface Following {
  /** The runs so far, newest first. */
  runs(): RunRow[];
  isOver(): boolean;
  lines: number | undefined;
  waitMs: number | null;
}

/** Streams the end of the logs, and then each new line. */
export function followLog(call: Call, { runs, isOver, lines, waitMs }: Following): Promise<WaitEnd> {
  const { runtime, signal } = call;
  const before = runs();
  const offsets = new Map(before.map((run) => [run.id, endOf(call, run)]));
  for (const { run, start } of tailsOf(call, before, lines)) offsets.set(run.id, start);
  const look = (): boolean => {
    tendRuns(runtime);
    // In this order, so that the last lines are streamed before the end.
    const over = isOver();
    for (const run of runs().toReversed()) offsets.set(run.id, stream(call, run, offsets.get(run.id) ?? 0));
    return over;
  };
  return until(runtime, look, { waitMs, signal });
}

/** Emits the whole lines after `offset`, and returns the offset after them. An endless line comes in parts. */
function stream(call: Call, run: RunRow, offset: number): number {
  const { bytes, start } = readLog(logFile(call.runtime.home, run), LIMITS.run_output_bytes, offset);
  const full = bytes.length === LIMITS.run_output_bytes;
  const length = bytes.lastIndexOf(NEWLINE) + 1 || (full ? bytes.length : 0);
  const lines = length === 0 ? [] : bytes.toString("utf8", 0, length).replace(/\n$/, "").split("\n");
  for (const text of lines) call.emit?.({ v: VERSION, kind: "log_line", path: run.path, text } satisfies LogLine);
  return full ? stream(call, run, start + length) : start + length;
}

/** Oldest first. */
function tailsOf({ runtime }: Call, runs: RunRow[], lines = Number.POSITIVE_INFINITY): Tail[] {
  const tails: Tail[] = [];
  let [bytesLeft, linesLeft] = [LIMITS.run_output_bytes as number, lines];
  for (const run of runs) {
    const { bytes, start } = readLog(logFile(runtime.home, run), bytesLeft);
    let cut = bytes.length;
    for (; cut > 0 && linesLeft > 0; linesLeft--) cut = cut < 2 ? 0 : bytes.lastIndexOf(NEWLINE, cut - 2) + 1;
    tails.unshift({ run, bytes: bytes.subarray(cut), start: start + cut });
    bytesLeft -= bytes.length;
    if (bytesLeft === 0 || linesLeft === 0) break;
  }
  return tails;
}

function endOf({ runtime }: Call, run: RunRow): number {
  return readLog(logFile(runtime.home, run), 0).start;
}
