import { readFileSync } from "node:fs";
import type { SessionEvent } from "../../contract/session.js";
import { onLines } from "../../os/lines.js";
import { MockAgent } from "../../providers/mock/agent/agent.js";
import type { Command } from "../../providers/mock/agent/protocol.js";
import { MockScreen } from "../../providers/mock/tui/screen.js";

let agent: MockAgent | undefined;
let ended = false;

function emit(event: SessionEvent): void {
  ended ||= event.type === "ended";
  process.stdout.write(`${JSON.stringify(event)}\n`);
}

function execute(command: Command): void {
  if (ended) return;
  if (command.type === "open") agent = new MockAgent(command.settings, emit);
  else if (command.type === "send")
    agent?.send(command.message.text, () => emit({ type: "delivered", messageId: command.message.id }));
  else if (command.type === "answer") agent?.answer(command.answer);
  else if (command.type === "interrupt") agent?.interrupt();
  else agent?.setPermissions(command.permissions);
}

function serveStdio(): void {
  onLines(
    process.stdin,
    (line) => execute(JSON.parse(line)),
    (thrown) => process.stdin.destroy(thrown as Error),
  );
  process.stdin.on("end", () => process.exit());
}

const [, , tuiSettings] = process.argv;
if (tuiSettings === undefined) serveStdio();
else new MockScreen(JSON.parse(readFileSync(tuiSettings, "utf8")));
