import type { Socket } from "node:net";
import { stringifyExact } from "../../os/exact-json.js";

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
