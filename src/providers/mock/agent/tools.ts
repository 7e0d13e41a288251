import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type Answer, type Blocked, blockedOn, type SessionEvent } from "../../../contract/session.js";
import { mayEdit, type PortableTool } from "../../../contract/vocabulary.js";
import { settlesWithin } from "../../../os/time.js";
import { accessTo } from "../../shared/bounds.js";
import type { MockSettings } from "./protocol.js";
import type { MockTranscript } from "./transcript.js";

/** `@sh` and `@write`, reported as a real agent's tool calls are. */
export class MockTools {
  private calls = 0;

  constructor(
    private readonly settings: MockSettings,
    private readonly transcript: MockTranscript,
    private readonly emit: (event: SessionEvent) => void,
    private readonly askCaller: (blocked: Blocked) => Promise<Answer>,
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
      const refusal = await this.refusalOf(path, input);
      if (refusal) return refusal;
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
      this.emit({ type: "file_changed", path });
      return undefined;
    });
  }

  private async refusalOf(path: string, input: object): Promise<Refusal | null> {
    const { permissions, bounds } = this.settings;
    if (permissions === "bypass") return null;
    if (!mayEdit(permissions) || !bounds) return DENIED;
    if (accessTo(bounds, path) === "write") return null;
    if (permissions === "workspace") return { outOfBounds: true };
    const answer = await this.askCaller(blockedOn("permission", `May it write ${path}?`, { tool: "edit", input }));
    return answer.kind === "permission" && answer.allow ? null : DENIED;
  }

  private async call(
    name: PortableTool,
    input: object,
    work: (input: object) => Promise<string | undefined | Refusal>,
  ): Promise<string | undefined> {
    const id = `call_${++this.calls}`;
    this.transcript.add("assistant", [{ type: "tool_use", id, name, input }]);
    this.emit({ type: "tool_call", id, name, input });
    const result = (this.settings.allowedTools?.includes(name) ?? true) ? await work(input) : DENIED;
    const isError = typeof result === "object";
    const output = isError ? "denied" : (result ?? "");
    if (isError) this.emit({ type: "denied", tool: name, input, ...result });
    this.transcript.add("user", [{ type: "tool_result", tool_use_id: id, content: output, is_error: isError }]);
    this.emit({ type: "tool_result", id, isError, output });
    return isError ? undefined : result;
  }
}

interface Refusal {
  outOfBounds: boolean;
}

const DENIED: Refusal = { outOfBounds: false };
