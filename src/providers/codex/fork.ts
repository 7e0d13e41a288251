import { z } from "zod/v3";
import type { TranscriptSource } from "../provider.js";
import { errorOf, exitFailure } from "../stdio-process.js";
import { AppServer } from "./app-server.js";
import { failureOfThrown } from "./errors.js";
import { reopen } from "./thread.js";

const forkedSchema = z.object({ thread: z.object({ id: z.string(), name: z.string().nullish() }) });

export async function fork(source: TranscriptSource): Promise<string> {
  const server = new AppServer(source, () => {});
  const outcome = await Promise.race([
    copy(server, source).catch(failureOfThrown),
    server.exited.then((exit) => exitFailure("codex", exit)),
  ]);
  await server.stop();
  if (typeof outcome !== "string") throw errorOf(outcome);
  return outcome;
}

async function copy(server: AppServer, { sessionId, cwd }: TranscriptSource): Promise<string> {
  await server.initialize();
  // With a writable sandbox Codex might record trust in the user's config.toml.
  const { thread } = forkedSchema.parse(await reopen(server, "fork", sessionId, { cwd, sandbox: "read-only" }));
  // It inherits a task's name, and other clients would list the two alike.
  if (thread.name) await server.call("thread/name/set", { threadId: thread.id, name: `${thread.name} (fork)` });
  return thread.id;
}
