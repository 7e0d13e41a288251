import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type Blocked, blockedOn } from "../../contract/blocked.js";
import type { PortableTool } from "../../contract/vocabulary.js";
import { isUnder } from "../../os/files.js";
import { settlesWithin } from "../../os/time.js";
import type { Answer, SessionEvent } from "../session.js";
import type { MockSettings } from "./protocol.js";
import type { MockTranscript } from "./transcript.js";

/** `@sh` and `@write`, reported as a real agent's tool calls are. */
export class MockTools {
  private calls = 0;

  constructor(
    private readonly settings: MockSettings,
    private readonly transcript: MockTranscript,
    private readonly emit: (event: SessionEvent) => void,
    private readonly hold: (blocked: Blocked) => Promise<Answer>,
  ) {}

  shell(command: string, signal: AbortSignal): Promise<string | undefined> {
    return this.call("shell", { command }, async () => {
      // In a session of its own, as the real CLIs run theirs.
      const child = spawn("/bin/sh", ["-c", command], { detached: true, stdio: ["ignore", "pipe", "ignore"], signal });
      const chunks: Buffer[] = [];
      child.stdout.on("data", (chunk: Buffer) => chunks.push(chunk));
      const drained = once(child.stdout, "end");
      await once(child, "exit");
      // Something that it left in the background may hold the pipe.
      await settlesWithin(drained, 200);
      await new Promise(setImmediate);
      return Buffer.concat(chunks).toString().trimEnd() || undefined;
    });
  }

  write(file: string, text: string): Promise<string | undefined> {
    const path = resolve(this.settings.cwd, file);
    return this.call("edit", { path, text }, async (input) => {
      if (!(await this.mayWrite(path, input))) return DENIED;
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
      this.emit({ type: "file_changed", path });
      return undefined;
    });
  }

  private async mayWrite(path: string, input: object): Promise<boolean> {
    const { permissions, cwd } = this.settings;
    if (permissions !== "edit") return permissions === "bypass";
    if (isUnder(path, cwd)) return true;
    const answer = await this.hold(blockedOn("permission", `May it write ${path}?`, { tool: "edit", input }));
    return answer.kind === "permission" && answer.allow;
  }

  private async call(
    name: PortableTool,
    input: object,
    work: (input: object) => Promise<string | undefined | typeof DENIED>,
  ): Promise<string | undefined> {
    const id = `call_${++this.calls}`;
    this.transcript.add("assistant", [{ type: "tool_use", id, name, input }]);
    this.emit({ type: "tool_call", id, name, input });
    const result = (this.settings.allowedTools?.includes(name) ?? true) ? await work(input) : DENIED;
    const isError = result === DENIED;
    const output = isError ? "denied" : (result ?? "");
    if (isError) this.emit({ type: "denied", tool: name, input });
    this.transcript.add("user", [{ type: "tool_result", tool_use_id: id, content: output, is_error: isError }]);
    this.emit({ type: "tool_result", id, isError, output });
    return isError ? undefined : result;
  }
}

const DENIED = Symbol("denied");
