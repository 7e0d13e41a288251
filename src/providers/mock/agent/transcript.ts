import { randomUUID } from "node:crypto";
import { appendFileSync, copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { errorOf, OrcrError } from "../../../contract/errors.js";
import { type Environment, userHome } from "../../../os/environment.js";
import type { Transcript, TranscriptSource } from "../../shared/provider.js";
import { type MockSettings, SESSION_GONE } from "./protocol.js";

/** The mock's session: a file in Claude's format. */
export class MockTranscript {
  readonly sessionId: string;
  /** Whether the session that was to be resumed has no file. */
  readonly isGone: boolean;
  private readonly path: string;

  constructor({ session, dataDir }: MockSettings) {
    this.sessionId = session.mode === "resume" ? session.id : randomUUID();
    this.path = sessionPath({ dataDir, env: process.env as Environment, sessionId: this.sessionId });
    this.isGone = session.mode === "resume" && !existsSync(this.path);
  }

  add(role: "user" | "assistant", content: string | object[], usage?: object): void {
    const uuid = randomUUID();
    const message = { id: uuid, role, content, usage };
    const record = { type: role, uuid, timestamp: new Date().toISOString(), message };
    appendFileSync(this.path, `${JSON.stringify(record)}\n`, { mode: 0o600 });
  }

  prompts(): string[] {
    const lines = readFileSync(this.path, "utf8").trimEnd().split("\n");
    const contents = lines.map((line): unknown => JSON.parse(line).message.content);
    return contents.filter((content) => typeof content === "string");
  }
}

export async function openMockTranscript(source: TranscriptSource): Promise<Transcript> {
  const path = sessionPath(source);
  if (existsSync(path)) return (await import("../../claude/transcript.js")).claudeTranscript(path);
  throw new OrcrError("transcript_unavailable", `The mock's transcript ${path} is gone.`, {
    hint: "`orcr agent inspect` still has the turn's final answer.",
    details: { candidates: [] },
  });
}

export function forkMockTranscript(source: TranscriptSource, copyDir: string): string {
  const [path, copyId] = [sessionPath(source), randomUUID()];
  if (!existsSync(path)) throw errorOf(SESSION_GONE);
  copyFileSync(path, ownPath(copyDir, copyId));
  return copyId;
}

/** A session is in its agent's data directory, unless it was adopted. */
export function sessionPath({
  dataDir,
  env,
  sessionId,
}: Pick<TranscriptSource, "dataDir" | "env" | "sessionId">): string {
  const [own, outside] = [ownPath(dataDir, sessionId), outsidePath(env, sessionId)];
  return !existsSync(own) && existsSync(outside) ? outside : own;
}

/** Where a session that was begun without orcr is looked for. */
export function outsidePath(env: Environment, sessionId: string): string {
  return ownPath(join(userHome(env), ".orcr-mock"), sessionId);
}

export function ownPath(dataDir: string, sessionId: string): string {
  return join(dataDir, `${sessionId}.jsonl`);
}
