import { errorOf, type Failure, failure } from "../../../contract/errors.js";
import { settlesWithin } from "../../../os/time.js";
import type { Installation } from "../../shared/provider.js";
import { exitFailure } from "../../shared/stdio-process.js";
import { AppServer } from "./app-server.js";
import { failureOfThrown } from "./errors.js";

const DEADLINE_MS = 60_000;

/** Does some work outside any turn on an app server of its own, which is gone afterwards. */
export async function withServer<Result>(
  installation: Installation,
  work: (server: AppServer) => Promise<Result>,
): Promise<Result> {
  const server = new AppServer(installation, () => {});
  const attempt = Promise.race<{ result: Result } | Failure>([
    server
      .initialize()
      .then(async () => ({ result: await work(server) }))
      .catch(failureOfThrown),
    server.exited.then((exit) => exitFailure("codex", exit)),
  ]);
  const outcome = (await settlesWithin(attempt, DEADLINE_MS)) ? await attempt : unanswered();
  await server.stop();
  if ("result" in outcome) return outcome.result;
  throw errorOf(outcome);
}

function unanswered(): Failure {
  return failure("agent_failed", `codex app-server did not answer within ${DEADLINE_MS} ms.`, {
    hint: "Run `codex doctor`.",
  });
}
