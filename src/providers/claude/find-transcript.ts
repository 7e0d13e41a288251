import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import { Tail } from "../../os/tail.js";
import type { Transcript, TranscriptSource } from "../shared/provider.js";
import { claudeHome } from "./settings/home.js";
import { claudeTranscript } from "./transcript.js";

const datedSchema = z.object({ timestamp: z.string() });

/** Looks in every project's folder: Claude names those after the cwd, but by a rule that is lossy and has changed. */
export async function findTranscript(source: TranscriptSource): Promise<Transcript> {
  const { sessionId, startedAt } = source;
  const projects = join(claudeHome(source), "projects");
  const folders = existsSync(projects) ? await readdir(projects) : [];
  const candidates: string[] = [];
  for (const folder of folders.sort()) {
    const path = join(projects, folder, `${sessionId}.jsonl`);
    if (existsSync(path) && (await hasRecordSince(path, startedAt))) candidates.push(path);
  }
  const [only, another] = candidates;
  if (only && !another) return claudeTranscript(only);
  throw new OrcrError(
    "transcript_unavailable",
    `${projects} has ${only ? "several transcripts" : "no transcript"} of the session ${sessionId}.`,
    {
      hint: only ? "Remove the copies among details.candidates." : "`orcr agent inspect` still has the turn's answer.",
      details: { candidates },
    },
  );
}

async function hasRecordSince(path: string, epochMs: number): Promise<boolean> {
  for await (const line of new Tail(path).records()) {
    if (Date.parse(datedSchema.safeParse(line).data?.timestamp ?? "") >= epochMs) return true;
  }
  return false;
}
