import type { Socket } from "node:net";
import { errorEnvelope } from "../../contract/envelope.js";
import { failure, toFailure } from "../../contract/errors.js";
import { parseExact } from "../../os/exact-json.js";
import { onLines } from "../../os/lines.js";
import type { FromInside, FromOutside } from "../../processes/channel/messages.js";
import { senderOn } from "../../processes/channel/messages.js";
import type { Invocation, Invoked } from "../../verbs/catalog/invoke.js";
import { connect } from "./connect.js";

interface RelayedCall {
  verb: string;
  input: unknown;
  scopes: string[];
}

export interface Relayed extends Invoked {
  /** After `reported`, resolves once the other side has stored that, so that the next call doesn't get the result again. */
  closed?: Promise<unknown>;
}

const CUT_OFF = failure("agent_lost", "The process that carried out this call outside the sandbox was stopped.", {
  hint: "`orcr agent ls` shows what it started.",
});

/** The sandboxed side of `invoke`: has the verb run outside, while its files and its output stay here. Never throws. */
export function relay(folder: string, call: RelayedCall, invocation: Invocation): Promise<Relayed> {
  return connect(folder, invocation.signal)
    .then(({ input, output }) => exchange(input, output, call, invocation))
    .catch((thrown: unknown) => ({ envelope: errorEnvelope(toFailure(thrown)), reported() {} }));
}

function exchange(input: Socket, output: Socket, call: RelayedCall, invocation: Invocation): Promise<Relayed> {
  const { signal, emit, progress, terminal } = invocation;
  const send = senderOn<FromInside>(output);
  const outputs = {
    streams: emit !== null,
    showsProgress: progress !== null,
    terminal: terminal && { json: terminal.json },
  };
  send({ type: "call", ...call, ...outputs, cwd: cwdOf(invocation) });
  signal.addEventListener("abort", () => send({ type: "abort", failure: toFailure(signal.reason) }));

  const read = async ({ path, source }: Extract<FromOutside, { type: "read" }>): Promise<FromInside> => {
    const { readText, readTextFile } = await import("../../os/text.js");
    const text =
      path === null ? readText(process.stdin, { ...source, signal }) : readTextFile(path, { ...source, signal });
    return text.then(
      (text) => ({ type: "text", text }),
      (thrown: unknown) => ({ type: "unreadable", failure: toFailure(thrown) }),
    );
  };
  const reported = (received: boolean): void => send({ type: "reported", received });
  const closed = Promise.race([input, output].map((fifo) => new Promise((resolve) => fifo.once("close", resolve))));
  return new Promise((resolve) => {
    onLines(input, (line) => {
      const message = line === "" ? null : (parseExact(line) as FromOutside);
      if (message?.type === "read") void read(message).then(send);
      else if (message?.type === "line") emit?.(message.line);
      else if (message?.type === "progress") progress?.(message.text);
      else if (message?.type === "print") terminal?.print(message.text);
      else if (message?.type === "done") resolve({ envelope: message.envelope, reported, closed });
    });
    input.resume();
    void closed.then(() => {
      for (const fifo of [input, output]) fifo.destroy();
      resolve({ envelope: errorEnvelope(CUT_OFF), reported() {} });
    });
  });
}

function cwdOf({ cwd }: Invocation): string | null {
  try {
    return cwd();
  } catch {
    return null;
  }
}
