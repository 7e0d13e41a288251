import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { ApplicationFailure, Context } from "@temporalio/activity";

/** Besides those that orcr calls retryable: with the same key, the turn is joined or recovered. */
const WORTH_A_RETRY = ["agent_lost", "interrupted", "store_unavailable"];

interface Envelope<Result> {
  result: Result;
  error: { code: string; message: string; hint: string | null; retryable: boolean } | null;
}

/** Runs a verb within an activity, and gives its result. A failure has orcr's error code as its type. */
export async function orcr<Result>(args: string[], stdin = ""): Promise<Result> {
  const context = Context.current();
  const child = spawn("orcr", args, { stdio: ["pipe", "pipe", "inherit"] });
  child.stdin.on("error", () => {}).end(stdin);

  const heartbeats = setInterval(() => context.heartbeat(), 1000);
  // Temporal also cancels an activity when its worker shuts down, and the turn should survive that. SIGTERM would
  // interrupt the turn; SIGKILL ends only the waiting.
  const stopWaiting = (): void => void child.kill("SIGKILL");
  context.cancellationSignal.addEventListener("abort", stopWaiting);
  const ended = Promise.all([text(child.stdout), once(child, "close")]);
  const [stdout, [, signal]] = await ended.finally(() => clearInterval(heartbeats));
  context.cancellationSignal.throwIfAborted();
  if (signal) throw new Error(`orcr was ended by ${signal}.`);

  const { result, error }: Envelope<Result> = JSON.parse(stdout);
  if (!error) return result;
  throw ApplicationFailure.create({
    type: error.code,
    message: error.message,
    details: [error],
    nonRetryable: !error.retryable && !WORTH_A_RETRY.includes(error.code),
  });
}
