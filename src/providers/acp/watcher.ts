import type { SessionUpdate } from "@agentclientprotocol/sdk/unstable";
import type { Ending, Message } from "../../contract/session.js";
import type { ReportedUsage } from "../../contract/usage.js";
import type { Launch } from "../shared/session.js";
import type { ApiError } from "./endings.js";

export type Tokens = Omit<ReportedUsage, "cost_usd">;

/** A turn whose prompt is about to be sent, and the ways to report what the protocol leaves out of it. */
export interface WatchedTurn {
  /** The provider's name. */
  name: string;
  launch: Launch;
  /** The folder that `setUp` was given. */
  folder: string;
  sessionId: string;
  /** The agent's version. */
  version: string | null;
  message: Message;
  /** The session holds the prompt, and will still hold it when it is resumed. */
  delivered(): void;
  /** One model request has used these tokens. */
  used(tokens: Tokens): void;
  /** Cancels the turn, which then ends like this. */
  stop(ending: Ending): void;
}

/** Follows one turn, to add to what the agent reports and to correct it. */
export interface TurnWatcher {
  onUpdate?(update: SessionUpdate): void;
  /** Takes a notification of the adapter's `subscription`. */
  onNotification?(params: unknown): void;
  /** Reads the agent's files. It is called each second, before each tool call, and when the agent has answered. */
  poll?(): void;
  /** Recognises an update that is the agent's status rather than the model's words. */
  noticeIn?(update: SessionUpdate): Notice | null;
  /** Adds what it knows to the error that the agent answered the prompt with. */
  explain?(error: ApiError): ApiError;
  /** Asked once the agent has answered the prompt with a stop reason. */
  corrections(turn: {
    model: string | null;
    /** The last messages that had text, with no tool call between them. */
    pieces: string[];
    /** The response's `_meta`. */
    meta: unknown;
  }): Corrections;
}

/** Values that replace those in the agent's response. `stopReason` and `ending` only ever replace `end_turn`. */
interface Corrections {
  text?: string;
  model?: string | null;
  stopReason?: string;
  ending?: Ending;
}

export interface Notice {
  /** Null for one that is not worth recording. */
  message: string | null;
  /** The agent is starting its message again, so the text so far is void. */
  restart?: boolean;
  /** How long the agent is about to wait out a rate limit. */
  limitWaitMs?: number;
}
