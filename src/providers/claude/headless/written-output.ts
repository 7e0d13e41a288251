import type { Ending } from "../../../contract/session.js";
import { LONG_NUMBER } from "../../../os/exact-json.js";
import { parseJson } from "../../../os/json.js";
import type { ClaudeRecord } from "../protocol/records.js";

/** Claude parses an answer that comes through its output tool, which rounds long numbers. Its stream has the digits. */
export class WrittenOutput {
  private input = "";
  private readonly byParsed = new Map<string, string>();

  read(record: ClaudeRecord): void {
    if (record.type !== "stream_event") return;
    const { event } = record;
    if (event.type === "content_block_start") this.input = "";
    else if (event.type === "content_block_delta") this.input += event.delta.partial_json;
    else if (event.type === "content_block_stop" && LONG_NUMBER.test(this.input))
      this.byParsed.set(JSON.stringify(parseJson(this.input)), this.input);
  }

  /** The ending, with its answer as the model wrote it. */
  restore(ending: Ending): Ending {
    return ending.status === "completed" ? { ...ending, text: this.byParsed.get(ending.text) ?? ending.text } : ending;
  }
}
