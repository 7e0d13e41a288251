import { LineSplitter } from "../../os/lines.js";
import type { SessionEvent } from "../session.js";
import { MockAgent } from "./agent.js";
import type { Command } from "./protocol.js";

let agent: MockAgent | undefined;
let ended = false;

function emit(event: SessionEvent): void {
  ended ||= event.type === "ended";
  process.stdout.write(`${JSON.stringify(event)}\n`);
}

function obey(command: Command): void {
  if (ended) return;
  if (command.type === "open") agent = new MockAgent(command.settings, emit);
  else if (command.type === "send") agent?.send(command.message);
  else if (command.type === "answer") agent?.answer(command.answer);
  else if (command.type === "interrupt") agent?.interrupt();
  else agent?.setPermissions(command.permissions);
}

const splitter = new LineSplitter();
process.stdin.on("data", (chunk: Buffer) => {
  for (const line of splitter.split(chunk)) obey(JSON.parse(line));
});
process.stdin.on("end", () => process.exit());
