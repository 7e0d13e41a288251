import type { Answer, Message, SessionEvent } from "../../contract/session.js";
import { mayEdit, type Permissions } from "../../contract/vocabulary.js";
import { AsyncQueue } from "../../os/streams/async-queue.js";
import { exitFailure, failed, SILENT_INTERRUPT } from "../shared/endings.js";
import type { Launch, Session } from "../shared/session.js";
import { StdioProcess } from "../shared/stdio-process.js";
import { type Command, settingsOf } from "./agent/protocol.js";

export class MockSession implements Session {
  readonly events = new AsyncQueue<SessionEvent>();
  private readonly process: StdioProcess;
  private readonly unacknowledged = new Set<string>();
  private prompted = false;

  constructor(private readonly launch: Launch) {
    // The other end is orcr's own program, so its records need no parsing.
    this.process = new StdioProcess(launch, [], ["type"], (record) => this.pass(record as SessionEvent));
    void this.process.exited.then((exit) => this.pass({ type: "ended", ending: failed(exitFailure("mock", exit)) }));
    this.command({ type: "open", settings: settingsOf(launch) });
  }

  send(message: Message): void {
    this.prompted = true;
    this.unacknowledged.add(message.id);
    const seen = message.images.map(
      ({ mediaType, base64 }) => `[${mediaType}, ${Buffer.byteLength(base64, "base64")} bytes]`,
    );
    this.command({ type: "send", message: { ...message, text: [message.text, ...seen].join("\n"), images: [] } });
  }

  answer(answer: Answer): void {
    this.command({ type: "answer", answer });
  }

  interrupt(): void {
    if (this.prompted) this.command({ type: "interrupt" });
    else this.pass({ type: "ended", ending: SILENT_INTERRUPT });
  }

  async setPermissions(permissions: Permissions): Promise<boolean> {
    // Its bounds are fixed at launch.
    if (mayEdit(permissions) && !mayEdit(this.launch.permissions)) return false;
    this.command({ type: "permissions", permissions });
    return true;
  }

  close(): Promise<void> {
    return this.process.stop({ busy: false });
  }

  private command(command: Command): void {
    this.process.write(command);
  }

  private pass(event: SessionEvent): void {
    if (event.type === "delivered") this.unacknowledged.delete(event.messageId);
    // The mock acknowledges all that it takes before it ends a turn, so it has not taken the rest.
    if (event.type === "ended" && event.ending.status !== "failed") {
      for (const messageId of this.unacknowledged) this.events.push({ type: "undelivered", messageId });
    }
    this.events.push(event);
    if (event.type === "ended") this.events.close();
  }
}
