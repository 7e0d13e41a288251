import { join } from "node:path";
import { z } from "zod/v3";
import type { Answer, Ending, SessionEvent } from "../../../contract/session.js";
import { exitFailure, failed, reportedFailure } from "../../shared/endings.js";
import type { Hook, ReaderContext, Tui, TurnReader } from "../../shared/tui.js";
import { SESSION_GONE, settingsOf, type TuiRecord, type TuiSettings } from "../agent/protocol.js";

export const tui: Tui = {
  async command(launch, { file, hooks }) {
    const settings: TuiSettings = { ...settingsOf(launch), hooks, log: join(launch.dataDir, "tui.log") };
    return { argv: [...launch.command, file("settings.json", JSON.stringify(settings))], env: launch.env };
  },
  announcesSession: true,
  draftOn: (screen) => /^mock>(.*)$/.exec(screen.trimEnd().split("\n").at(-1) ?? "")?.[1]?.trim() ?? null,
  clearingKeys: ["ctrl+u"],
  asText: (text) => text,
  dialogs: {},
  follow: (_launch, context) => new MockReader(context),
  endingOfExit: (exit) =>
    exit.stderr === SESSION_GONE.message ? reportedFailure(SESSION_GONE) : failed(exitFailure("mock", exit)),
};

/** The mock's log holds its session's events as they are, after a line for each prompt that it has taken. */
class MockReader implements TurnReader {
  private readonly untaken = new Set<string>();
  private ending: Ending | null = null;
  private pending: Hook | null = null;

  constructor(private readonly context: ReaderContext) {}

  onHook(hook: Hook): void {
    if (hook.kind === "prompt") this.untaken.add(z.object({ prompt_id: z.string() }).parse(hook.payload).prompt_id);
    if (hook.kind !== "hold") return;
    this.pending = hook;
    this.context.emit((hook.payload as { event: SessionEvent }).event);
  }

  read(line: unknown): void {
    // The other end is orcr's own program, so its records need no parsing.
    const record = line as TuiRecord;
    if (record.type === "taken") {
      this.untaken.delete(record.id);
      this.ending = null;
    } else if (record.type === "ended") this.ending = record.ending;
    else this.context.emit(record);
  }

  outcome(): Ending | null {
    return this.untaken.size > 0 ? null : this.ending;
  }

  answer(answer: Answer): void {
    this.pending?.reply(answer);
  }
}
