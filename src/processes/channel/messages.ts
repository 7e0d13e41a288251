import type { Socket } from "node:net";
import { z } from "zod/v3";
import { type Envelope, failureSchema } from "../../contract/envelope.js";
import { stringifyExact } from "../../os/json/exact.js";
import type { TextSource } from "../../os/text.js";

/** Messages from inside the sandbox. The sender is not trusted, so it can't choose the caller or the environment. */
export const insideSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("call"),
    verb: z.string(),
    input: z.unknown(),
    /** Null if it has been deleted. */
    cwd: z.string().startsWith("/").nullable(),
    /** The enclosing `orcr.scope()` paths, for a call from the SDK. */
    scopes: z.array(z.string()),
    streams: z.boolean(),
    showsProgress: z.boolean(),
    terminal: z.object({ json: z.boolean() }).nullable(),
  }),
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("unreadable"), failure: failureSchema }),
  z.object({ type: z.literal("abort"), failure: failureSchema }),
  z.object({ type: z.literal("reported"), received: z.boolean() }),
]);

export type FromInside = z.infer<typeof insideSchema>;

export type FromOutside =
  | { type: "ready" }
  /** Asks for a file that a flag names, or with no path for stdin. `text` or `unreadable` answers it. */
  | { type: "read"; path: string | null; source: Omit<TextSource, "signal"> }
  | { type: "line"; line: object }
  | { type: "progress" | "print"; text: string }
  | { type: "done"; envelope: Envelope | null };

const HEARTBEAT_MS = 1000;

/**
 * Gives the function that sends a message, as a line of JSON. macOS may not tell a FIFO's reader that the writer has
 * gone, so a blank line is sent now and then, which closes the FIFO if the other side is no longer there.
 */
export function senderOn<Message>(fifo: Socket): (message: Message) => void {
  const heartbeat = setInterval(() => fifo.write("\n"), HEARTBEAT_MS).unref();
  fifo.once("close", () => clearInterval(heartbeat));
  return (message) => void fifo.write(`${stringifyExact(message)}\n`);
}
