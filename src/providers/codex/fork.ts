import { z } from "zod/v3";
import type { TranscriptSource } from "../provider.js";
import type { AppServer } from "./app-server.js";
import { withOverrides } from "./flags.js";
import { reopen } from "./thread.js";
import { untrusted } from "./trust.js";
import { withServer } from "./with-server.js";

const forkedSchema = z.object({ thread: z.object({ id: z.string(), name: z.string().nullish() }) });

export function fork(source: TranscriptSource): Promise<string> {
  // A copy needs none of the project's programs.
  return withServer(withOverrides(source, { projects: untrusted(source.cwd) }), (server) => copy(server, source));
}

async function copy(server: AppServer, { sessionId, cwd }: TranscriptSource): Promise<string> {
  // With a writable sandbox Codex might record trust in the user's config.toml.
  const settings = { cwd, sandbox: "read-only" };
  const { thread } = forkedSchema.parse(await reopen(server, "fork", sessionId, settings));
  // It inherits a task's name, and other clients would list the two alike.
  if (thread.name) await server.call("thread/name/set", { threadId: thread.id, name: `${thread.name} (fork)` });
  return thread.id;
}
