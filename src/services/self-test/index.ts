import { release } from "node:os";
import type { Report } from "../../contract/envelope.js";
import { failure, messageOf } from "../../contract/errors.js";
import type { SelfTestCheck, Status } from "../../contract/status.js";
import { HOSTS, type HostName } from "../../contract/vocabulary.js";
import type { Call } from "../runtime/call.js";
import { CHECKS } from "./checks.js";
import { Trial } from "./trial.js";

/** Adds a short conformance pass with the mock, on each installed host, to a report of the status. */
export async function withSelfTest(call: Call, { result, error }: Report<Status>): Promise<Report<Status>> {
  const hosts = HOSTS.filter((host) => result.hosts[host]?.installed ?? true);
  // Each trial must be cleared away before an interruption ends the verb.
  const trials = hosts.map((host) => testHost(call, host));
  await Promise.allSettled(trials);
  call.signal.throwIfAborted();
  const checks = (await Promise.all(trials)).flat();
  const system = `${process.platform} ${release()} ${process.arch}`;
  const failed = checks.filter(({ status }) => status === "failed");
  const problems = failed.map(({ host, name, problem }) => `On ${host}, "${name}" failed. ${problem}`);
  const failing = failure("host_unavailable", problems.join(" "), {
    hint: "Use a host that passes, and send this whole output to orcr's maintainers.",
    retryable: false,
    details: { hosts: failed.map(({ host }) => host) },
  });
  return {
    result: { ...result, self_test: { system, node: process.versions.node, checks } },
    error: failed.length > 0 ? failing : (error ?? null),
  };
}

/** After a failure the other checks are skipped, since they build on it. */
async function testHost({ env, signal, progress }: Call, host: HostName): Promise<SelfTestCheck[]> {
  const trial = new Trial(host, env, signal);
  const done: SelfTestCheck[] = [];
  for (const { name, run } of CHECKS.filter(({ inPane }) => !inPane || host !== "headless")) {
    if (done.some(({ status }) => status === "failed")) {
      done.push({ host, name, status: "skipped", duration_ms: null, problem: null });
      continue;
    }
    progress?.(`${host}: ${name}`);
    const start = performance.now();
    const problem = await run(trial).then(() => null, messageOf);
    const duration_ms = Math.round(performance.now() - start);
    done.push({ host, name, status: problem === null ? "passed" : "failed", duration_ms, problem });
  }
  await trial.close();
  return done;
}
