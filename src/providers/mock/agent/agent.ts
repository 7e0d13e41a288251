import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readDuration } from "../../../contract/duration.js";
import { failure, messageOf, OrcrError } from "../../../contract/errors.js";
import {
  type Answer,
  type Blocked,
  blockedOn,
  blockedOnQuestions,
  type Ending,
  type SessionEvent,
} from "../../../contract/session.js";
import { mayEdit, type Permissions, type PortableTool } from "../../../contract/vocabulary.js";
import { isoTime, settlesWithin } from "../../../os/time.js";
import { accessTo } from "../../shared/bounds.js";
import { reportedFailure, stoppedAt } from "../../shared/endings.js";
import { type MockSettings, SESSION_GONE } from "./protocol.js";
import { parseScript, type Step, splitWord } from "./script.js";
import { MockTranscript } from "./transcript.js";

const TOKENS_A_REQUEST = { input: 100, cached: 40, output: 10 };

interface Refusal {
  outOfBounds: boolean;
}

const DENIED: Refusal = { outOfBounds: false };

/** The mock's behaviour, both headless and behind its TUI. It takes one turn at a time. */
export class MockAgent {
  private readonly transcript: MockTranscript;
  private calls = 0;
  /** The messages of this turn that it has yet to act on. */
  private unread: string[] = [];
  private turn: AbortController | null = null;
  private reply: ((answer: Answer) => void) | null = null;
  private spent = { requests: 0, usd: 0 };

  constructor(
    private readonly settings: MockSettings,
    private readonly emit: (event: SessionEvent) => void,
  ) {
    this.transcript = new MockTranscript(settings);
    if (this.transcript.isGone) emit({ type: "ended", ending: reportedFailure(SESSION_GONE) });
    else emit({ type: "session", id: this.transcript.sessionId, model: settings.model });
  }

  /** A prompt is in the transcript before it is acknowledged, so that no kill can make the two disagree. */
  send(text: string, acknowledge: () => void): void {
    this.transcript.add("user", text);
    acknowledge();
    this.unread.push(text);
    if (!this.turn) void this.takeTurn();
  }

  answer(answer: Answer): void {
    this.reply?.(answer);
  }

  interrupt(): void {
    this.turn?.abort();
  }

  setPermissions(permissions: Permissions): void {
    this.settings.permissions = permissions;
  }

  private async takeTurn(): Promise<void> {
    this.turn = new AbortController();
    this.spent = { requests: 0, usd: 0 };
    const { signal } = this.turn;
    const said: string[] = [];
    let streamed = 0;
    let ending: Ending | undefined;
    try {
      while (this.unread.length > 0 && !ending) {
        const prompt = this.unread.shift() as string;
        const { script } = this.settings;
        const lines = script ? await (await import("./cues.js")).replyTo(prompt, script) : prompt;
        signal.throwIfAborted();
        for (const step of parseScript(lines)) {
          if (step.directive !== "say") streamed = this.stream(said, streamed);
          const done = await this.perform(step, signal);
          if (typeof done === "string") said.push(done);
          else ending = done;
          if (ending) break;
        }
      }
    } catch (thrown) {
      const failed = thrown instanceof OrcrError ? reportedFailure(thrown.failure) : scriptedFailure(messageOf(thrown));
      ending = signal.aborted ? { status: "interrupted" } : failed;
    }
    this.unread = [];
    this.turn = null;
    this.emit({ type: "ended", ending: ending ?? this.conclude(said.join("\n")) });
  }

  /** Emits what it has said since line `from` as a delta, before a step that may take time. Gives the next `from`. */
  private stream(said: string[], from: number): number {
    const [text, first] = [said.slice(from).join("\n"), from === 0];
    if (said.length > from) this.emit({ type: "delta", text: first ? text : `\n${text}`, first });
    return said.length;
  }

  /** Gives what the step adds to the answer, or how it ends the turn. */
  private async perform({ directive, argument }: Step, signal: AbortSignal): Promise<string | Ending | undefined> {
    switch (directive) {
      case "say":
        return argument;
      case "on": {
        const [name, line] = splitWord(argument);
        const { model, stands_for } = this.settings;
        return name === model || name === stands_for ? this.perform(parseScript(line)[0] as Step, signal) : undefined;
      }
      case "recall":
        return this.transcript.prompts().slice(0, -1).join("\n");
      case "sleep":
        this.emit({ type: "activity", activity: "thinking" });
        return sleep(milliseconds(argument), undefined, { signal });
      case "cost":
        return void this.request(Number(argument) || 0);
      case "sh":
        this.request();
        return this.shell(argument, signal);
      case "write":
        this.request();
        return void (await this.write(...splitWord(argument)));
      case "ask":
        this.request();
        return this.ask(argument);
      case "block":
        return limited(...splitWord(argument));
      case "fail":
        return scriptedFailure(argument || "The mock was told to fail.");
      case "crash":
        process.stderr.write("the mock was told to crash\n");
        // Flushes the earlier events first, since some systems write to a pipe asynchronously.
        return new Promise(() => process.stdout.write("", () => process.exit(70)));
    }
  }

  /** `@sh` and `@write` are reported as a real agent's tool calls are. */
  private shell(command: string, signal: AbortSignal): Promise<string | undefined> {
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

  private write(file: string, text: string): Promise<string | undefined> {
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

  /** `QUESTION`, or `QUESTION | OPTION | OPTION`. */
  private async ask(argument: string): Promise<string> {
    const [text = "", ...labels] = argument.split("|").map((part) => part.trim());
    const options = labels.map((label) => ({ label, description: null }));
    const answer = await this.askCaller(blockedOnQuestions([{ id: "q1", text, options, multiple: false }]));
    return answer.kind === "question" ? Object.values(answer.answers).flat().join(", ") : "";
  }

  private askCaller(blocked: Blocked): Promise<Answer> {
    this.emit({ type: "blocked", blocked });
    return new Promise((resolve, reject) => {
      this.reply = resolve;
      this.turn?.signal.addEventListener("abort", reject);
    });
  }

  private conclude(text: string): Ending {
    const { input, cached, output } = TOKENS_A_REQUEST;
    const usage = { input_tokens: input - cached, cache_read_input_tokens: cached, output_tokens: output };
    this.transcript.add("assistant", [{ type: "text", text }], usage);
    this.emit({ type: "message", text });
    this.request();
    return { status: "completed", text };
  }

  /** Counts one pretended model request. */
  private request(usd = 0): void {
    const requests = ++this.spent.requests;
    this.spent.usd += usd;
    const { input, cached, output } = TOKENS_A_REQUEST;
    const tokens = {
      input_tokens: requests * input,
      cached_input_tokens: requests * cached,
      output_tokens: requests * output,
    };
    this.emit({ type: "usage", requests, usage: { ...tokens, cost_usd: this.spent.usd } });
  }
}

/** `login`, `outage`, `limit`, or `limit DURATION` for one that says when it lifts. */
function limited(kind: string, lifts: string): Ending {
  if (kind === "outage")
    return reportedFailure(failure("agent_failed", "The mock is overloaded.", { retryable: true }));
  if (kind !== "limit" && kind !== "login")
    return scriptedFailure(`@block takes limit, login or outage, not "${kind}".`);
  const resets_at = lifts === "" ? null : isoTime(Date.now() + milliseconds(lifts));
  const message = kind === "limit" ? "The mock's usage limit was reached." : "The mock is not logged in.";
  return stoppedAt(blockedOn(kind, message, { resets_at }));
}

function scriptedFailure(message: string): Ending {
  return reportedFailure(failure("agent_failed", message));
}

function milliseconds(text: string): number {
  const duration = readDuration(text);
  if (typeof duration !== "number") throw new Error(duration.problem);
  return duration;
}
