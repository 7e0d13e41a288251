import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { withoutNote } from "../model/script.js";
import { write } from "./rpc.js";

/** A conversation, kept as the updates that replay it. */
export class ScriptedSession {
  readonly file: string;
  mode = "agent";

  constructor(
    readonly id: string,
    readonly cwd: string,
    public model: string,
  ) {
    this.file = join(homedir(), ".scripted-acp", `${id}.jsonl`);
  }

  /** Saves a prompt, and gives all of them. */
  addPrompt(text: string): string[] {
    this.save({ sessionUpdate: "user_message_chunk", content: { type: "text", text } });
    const prompts = this.history().filter((update) => update.sessionUpdate === "user_message_chunk");
    return prompts.map((update) => withoutNote(update.content.text));
  }

  say(text: string) {
    const middle = Math.floor(text.length / 2);
    for (const half of [text.slice(0, middle), text.slice(middle)]) {
      this.update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: half } });
    }
  }

  update(update: object) {
    this.save(update);
    this.send(update);
  }

  replay() {
    for (const update of this.history()) this.send(update);
  }

  private send(update: object) {
    write({ method: "session/update", params: { sessionId: this.id, update } });
  }

  private save(update: object) {
    mkdirSync(dirname(this.file), { recursive: true });
    appendFileSync(this.file, `${JSON.stringify(update)}\n`);
  }

  private history() {
    return readFileSync(this.file, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  }
}
