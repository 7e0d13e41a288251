import type { TranscriptSource } from "../shared/provider.js";
import { withServer } from "./protocol/app-server.js";
import { openedSchema } from "./protocol/notifications.js";
import { withOverrides } from "./settings/overrides.js";
import { reopen } from "./settings/thread.js";
import { untrusted } from "./settings/trust.js";

export function fork(source: TranscriptSource): Promise<string> {
  const { sessionId, cwd } = source;
  // A copy needs none of the project's programs.
  return withServer(withOverrides(source, { projects: untrusted(cwd) }), async (server) => {
    // With a writable sandbox Codex might record trust in the user's config.toml.
    const { thread } = openedSchema.parse(await reopen(server, "fork", sessionId, { cwd, sandbox: "read-only" }));
    // It inherits a task's name, and other clients would list the two alike.
    if (thread.name) await server.call("thread/name/set", { threadId: thread.id, name: `${thread.name} (fork)` });
    return thread.id;
  });
}
