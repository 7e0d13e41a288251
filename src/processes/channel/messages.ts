import { z } from "zod/v3";
import { type Envelope, failureSchema } from "../../contract/envelope.js";
import type { TextSource } from "../../os/text.js";

/** What the sandboxed side says. It may be any program of the agent's, so it names no caller and no variable. */
export const insideSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("call"),
    verb: z.string(),
    input: z.unknown(),
    /** Null if it has been deleted. */
    cwd: z.string().startsWith("/").nullable(),
    /** The SDK's. */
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
