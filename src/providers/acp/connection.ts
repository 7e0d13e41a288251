import {
  type AnyMessage,
  type ClientCapabilities,
  type ClientContext,
  client,
  type InitializeResponse,
  PROTOCOL_VERSION,
} from "@agentclientprotocol/sdk/unstable";
import { errorOf, OrcrError } from "../../contract/errors.js";
import { isDeeperThan, WRITABLE_DEPTH } from "../../os/json/json.js";
import { AsyncQueue } from "../../os/streams/async-queue.js";
import { settlesWithin } from "../../os/time.js";
import { exitFailure } from "../shared/endings.js";
import type { Installation } from "../shared/provider.js";
import { StdioProcess } from "../shared/stdio-process.js";
import type { AcpAgent } from "./adapter.js";
import { isStillStarting } from "./endings.js";

const CATCH_UP_MS = 1000;
const OPEN_TRIES = 10;

/** The SDK's client on an agent's process. When the process is gone, requests reject with an `OrcrError`. */
export class AcpConnection {
  readonly name: string;
  readonly agent: ClientContext;
  readonly process: StdioProcess;
  private readonly capabilities: ClientCapabilities;

  /** `app` holds the handlers of what the agent sends. `args` follow the adapter's own. */
  constructor(
    { name, adapter }: AcpAgent,
    installation: Installation,
    app = client({ name: "orcr" }),
    args: string[] = [],
  ) {
    this.name = name;
    this.capabilities = adapter.subscription ? { _meta: adapter.subscription.meta } : {};
    const incoming = new AsyncQueue<AnyMessage>();
    this.process = new StdioProcess(installation, [...(adapter.args ?? []), ...args], ["jsonrpc"], (record) =>
      incoming.push(record as AnyMessage),
    );
    const exited = this.process.exited.finally(() => incoming.close());
    const messages = incoming[Symbol.asyncIterator]();
    // The stream fails only once the SDK has read all that came before the exit.
    const readable = new ReadableStream<AnyMessage>(
      {
        async pull(controller) {
          const next = await messages.next();
          if (next.done) throw errorOf(exitFailure(name, await exited));
          controller.enqueue(next.value);
        },
      },
      { highWaterMark: 0 },
    );
    const writable = new WritableStream<AnyMessage>({ write: (message) => this.write(message) });
    this.agent = app.connect({ readable, writable }).agent;
  }

  async initialize(): Promise<InitializeResponse> {
    const response = await this.agent.request("initialize", {
      protocolVersion: PROTOCOL_VERSION,
      clientCapabilities: this.capabilities,
    });
    // The SDK checks no response.
    if (typeof response?.protocolVersion !== "number") throw this.unreadable();
    if (response.protocolVersion === PROTOCOL_VERSION)
      return { ...response, agentCapabilities: response.agentCapabilities ?? {} };
    throw new OrcrError(
      "protocol_mismatch",
      `${this.name} speaks version ${response.protocolVersion} of the Agent Client Protocol, and orcr speaks ${PROTOCOL_VERSION}.`,
      { hint: `Install a release of ${this.name} that speaks version ${PROTOCOL_VERSION}.` },
    );
  }

  /** Sends a request that opens a session. It asks again while the agent answers that it is still starting. */
  async openSession(method: string, params: object, triesLeft = OPEN_TRIES): Promise<unknown> {
    try {
      return await this.agent.request(method, params);
    } catch (thrown) {
      if (triesLeft <= 1 || !isStillStarting(thrown)) throw thrown;
      return this.openSession(method, params, triesLeft - 1);
    }
  }

  /**
   * Waits for what the agent has already sent, by a round trip that it answers with "method not found". Some
   * agents replay a session just after their response to the load, where the protocol says before.
   */
  async catchUp(): Promise<void> {
    await settlesWithin(this.agent.request("_orcr/ping", {}), CATCH_UP_MS);
  }

  /** The SDK quotes a malformed message in its reply to it. */
  private write(message: AnyMessage): void {
    if (isDeeperThan(WRITABLE_DEPTH, message)) throw this.unreadable();
    this.process.write(message);
  }

  private unreadable(): OrcrError {
    return new OrcrError("protocol_mismatch", `${this.name} sent a message that orcr can't read.`, {
      hint: "Check that its command speaks the Agent Client Protocol.",
    });
  }
}
