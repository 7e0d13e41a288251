import { type Report, VERSION } from "../../contract/envelope.js";
import { LIMITS } from "../../contract/limits.js";
import type { Log, LogLine } from "../../contract/run.js";
import { runView } from "../../core/views/runs.js";
import type { RunRow } from "../../store/runs.js";
import type { Call } from "../runtime/call.js";
import { cutShort } from "../waits/report.js";
import { until, type WaitEnd } from "../waits/until.js";
import { LogReader } from "./log.js";

const NEWLINE = 0x0a;

interface End {
  run: RunRow;
  bytes: Buffer;
  whole: boolean;
}

interface LogSource {
  /** The runs so far, newest first. */
  runs(): RunRow[];
  isOver(): boolean;
  /** The verb and target that read it, for a hint. */
  command: string;
}

/** The end of these runs' logs, read as one. With `follow`, it first streams them until they are over. */
export async function showLog(
  call: Call,
  source: LogSource,
  { tail: lines, follow, wait: waitMs = null }: { tail?: number; follow?: boolean; wait?: number | null },
): Promise<Report<Log>> {
  const { runtime } = call;
  const end = follow ? await followLog(call, source, lines, waitMs) : "done";
  const runs = source.runs();
  const ends = endsOf(runs, lines, (run, maxBytes) => {
    using reader = new LogReader(runtime.home.logFile(run));
    return reader.skipToEnd(maxBytes);
  });
  const result = {
    runs: ends.map(({ run }) => runView(runtime, run)),
    text: ends.map(({ bytes }) => bytes.toString()).join(""),
    truncated: ends.length < runs.length || ends.some(({ whole }) => !whole),
  };
  return { result, error: cutShort(call, end, waitMs, `${source.command} --follow`) };
}

/** Streams the end of the logs, and then each new line. */
async function followLog(
  call: Call,
  { runs, isOver }: LogSource,
  lines: number | undefined,
  waitMs: number | null,
): Promise<WaitEnd> {
  const { runtime, signal } = call;
  const streams = new Map<string, LineStream>();
  const streamOf = (run: RunRow): LineStream => {
    const stream = streams.get(run.id) ?? new LineStream(call, run);
    streams.set(run.id, stream);
    return stream;
  };
  const closeAllBut = (kept: RunRow[]): void => {
    for (const [id, { reader }] of streams)
      if (!kept.some((run) => run.id === id) && streams.delete(id)) reader[Symbol.dispose]();
  };
  const look = (): boolean => {
    // In this order, so that the last lines are streamed before the end.
    const over = isOver();
    const current = runs();
    for (const run of current.toReversed()) streamOf(run).readOn();
    closeAllBut(current);
    return over;
  };
  try {
    const before = runs();
    for (const run of before) streamOf(run).reader.skipToEnd(0);
    const ends = endsOf(before, lines, (run, maxBytes) => streamOf(run).reader.skipToEnd(maxBytes));
    for (const { run, bytes } of ends) streamOf(run).emit(bytes);
    return await until(runtime, look, { waitMs, signal });
  } finally {
    closeAllBut([]);
  }
}

/** Emits a run's log in whole lines. An endless line comes in parts. */
class LineStream {
  readonly reader: LogReader;
  private unfinished = Buffer.alloc(0);

  constructor(
    private readonly call: Call,
    private readonly run: RunRow,
  ) {
    this.reader = new LogReader(call.runtime.home.logFile(run));
  }

  readOn(): void {
    for (const chunk of this.reader.readOn()) this.emit(chunk);
    if (this.reader.overtaken)
      this.call.warn(`${this.run.path} printed faster than it was read: lines may be missing.`);
  }

  emit(chunk: Buffer): void {
    const bytes = Buffer.concat([this.unfinished, chunk]);
    const length = bytes.lastIndexOf(NEWLINE) + 1 || (bytes.length >= LIMITS.run_output_bytes ? bytes.length : 0);
    this.unfinished = bytes.subarray(length);
    if (length === 0) return;
    for (const text of bytes.toString("utf8", 0, length).replace(/\n$/, "").split("\n"))
      this.call.emit?.({ v: VERSION, kind: "log_line", path: this.run.path, text } satisfies LogLine);
  }
}

/** Oldest first. */
function endsOf(
  runs: RunRow[],
  lines: number | undefined,
  read: (run: RunRow, maxBytes: number) => Omit<End, "run">,
): End[] {
  const ends: End[] = [];
  let [bytesLeft, linesLeft] = [LIMITS.run_output_bytes as number, lines ?? Number.POSITIVE_INFINITY];
  for (const run of runs) {
    const { bytes, whole } = read(run, bytesLeft);
    let cut = bytes.length;
    for (; cut > 0 && linesLeft > 0; linesLeft--) cut = cut < 2 ? 0 : bytes.lastIndexOf(NEWLINE, cut - 2) + 1;
    ends.unshift({ run, bytes: bytes.subarray(cut), whole: whole && cut === 0 });
    bytesLeft -= bytes.length;
    if (bytesLeft === 0 || linesLeft === 0) break;
  }
  return ends;
}
