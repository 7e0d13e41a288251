import { closeSync, constants, openSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod/v3";
import type { Home } from "../../os/home.js";
import { readJsonFile } from "../../os/json/json.js";
import { Tail } from "../../os/streams/tail.js";
import type { Hook, HookKind } from "../../providers/shared/tui.js";

/** A line of the journal: a hook has left its payload in a file, or the TUI has started or exited. */
type Entry = { type: HookKind; file: string } | { type: "started"; pid: number } | { type: "exited"; code: number };

/**
 * The private files of one TUI. Its hooks append to the journal whether or not anyone is reading, so no event is
 * lost between turns. A payload has a file of its own, because only a short append is atomic.
 */
export class PaneFolder {
  readonly root: string;
  readonly journal: string;
  /** Exists while a runner is reading the journal. Without it, hooks start the watcher. */
  readonly runnerMarker: string;
  /** While this file has a line, the prompt hook refuses a payload that contains it. Any other prompt empties it. */
  readonly muted: string;
  readonly stderr: string;

  constructor(
    home: Home,
    /** The launch token of the TUI. */
    readonly token: string,
  ) {
    this.root = home.path("panes", token);
    this.journal = this.path("journal");
    this.runnerMarker = this.path("attended");
    this.muted = this.path("muted");
    this.stderr = this.path("stderr");
  }

  path(name: string): string {
    return join(this.root, name);
  }

  /** Reads the journal on from the offset of `tail`. */
  *entries(tail: Tail): Generator<Entry> {
    for (const line of tail.lines()) {
      const [type, value = ""] = line.toString().split(" ") as [Entry["type"], string];
      if (type === "started") yield { type, pid: Number(value) };
      else if (type === "exited") yield { type, code: Number(value) };
      else yield { type, file: this.path(value) };
    }
  }

  entriesFrom(offset: number): Entry[] {
    return [...this.entries(new Tail(this.journal, offset))];
  }
}

const commonSchema = z.object({
  session_id: z.string(),
  transcript_path: z.string().nullish(),
  model: z.string().optional().catch(undefined),
  prompt: z.string().default(""),
  prompt_id: z.string().optional(),
  turn_id: z.string().optional(),
  /** Set in a subagent's hooks. */
  agent_id: z.string().nullish(),
});
export type HookFacts = z.infer<typeof commonSchema>;

/** Reads a hook's payload and deletes it. `facts` is undefined if it is not what the TUI should have written. */
export function takeHook(kind: HookKind, file: string): { hook: Hook; facts: HookFacts | undefined } {
  const at = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
  const payload = readJsonFile(file);
  rmSync(file, { force: true });
  const hook: Hook = { kind, payload, at, reply: (output) => reply(`${file}.reply`, output) };
  return { hook, facts: commonSchema.safeParse(payload).data };
}

/** The prompt in a hook's payload. The file stays, for the session that will follow the turn. */
export function promptIn(file: string): string {
  return commonSchema.safeParse(readJsonFile(file)).data?.prompt ?? "";
}

function reply(pipe: string, output: object | null): void {
  let probe: number | undefined;
  try {
    // This fails, where a plain open would wait for ever, if the hook has been killed.
    probe = openSync(pipe, constants.O_WRONLY | constants.O_NONBLOCK);
    writeFileSync(pipe, `${output === null ? "" : JSON.stringify(output)}\n`);
  } catch {
    // The hook has exited, as it does when a person answers in the TUI first.
  } finally {
    if (probe !== undefined) closeSync(probe);
    rmSync(pipe, { force: true });
  }
}
