import { Channel } from "../../os/channel.js";
import type { VerbName } from "../../verbs/catalog/table.js";
import type { Stream } from "./api.js";
import { callVerb } from "./call.js";
import type { Client, Input } from "./handles.js";

/** Starts the call at once, and keeps its lines until they are read. */
export function streamVerb(client: Client, name: VerbName, input: Input): Stream<object, unknown> {
  const lines = new Channel<object>();
  // A follow exists only for its reader. Any other call has work in hand, which an abort would interrupt.
  const reader = input.follow ? new AbortController() : undefined;
  const result = callVerb(client, name, input, { emit: (line) => lines.push(line), stop: reader?.signal });
  // This also handles the rejection, which a caller who only loops gets from the loop.
  const close = (): void => lines.close();
  const settled = result.then(close, close);
  return {
    result,
    async *[Symbol.asyncIterator]() {
      try {
        yield* lines;
        await result;
      } finally {
        close();
        reader?.abort();
        if (reader) await settled;
      }
    },
  };
}
