import type { Readable, Writable } from "node:stream";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage, RequestId } from "@modelcontextprotocol/sdk/types.js";
import { messageReader } from "../json/printed.js";
import { onLines } from "../lines.js";

/**
 * JSON lines on stdio. The SDK's own transport won't do: it can't say whether a response was written, doesn't notice
 * the end of its input, and hangs up on a line over 10 MB, which the largest prompt can be.
 */
export class LineTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  private readonly receipts = new Map<RequestId, (written: boolean) => void>();
  private closed = false;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
  ) {}

  async start(): Promise<void> {
    const close = (): void => void this.close();
    this.output.on("error", close);
    this.input.on("error", close).on("end", close);
    const messagesIn = messageReader(["jsonrpc"]);
    const onLine = (line: string): void => {
      // The SDK checks each message's shape, and ignores one that is malformed.
      for (const message of messagesIn(line)) this.onmessage?.(message as JSONRPCMessage);
    };
    onLines(this.input, onLine, close);
  }

  /** Calls back once the response to this request has, or has not, been written whole. */
  afterResponse(id: RequestId, callback: (written: boolean) => void): void {
    this.receipts.set(id, callback);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const failure = await new Promise((resolve) => this.output.write(`${JSON.stringify(message)}\n`, resolve));
    if (!("result" in message)) return;
    this.receipts.get(message.id)?.(!failure);
    this.receipts.delete(message.id);
  }

  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    this.input.pause();
    this.onclose?.();
  }
}
