import { userInfo } from "node:os";
import { dirname } from "node:path";
import { tailOf } from "../../contract/clip.js";
import type { Envelope } from "../../contract/envelope.js";
import type { RunReport } from "../../contract/run.js";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import type { HookFailure } from "../../core/hooks/hooks.js";
import { redactorOf } from "../../core/secrets/redaction.js";
import { type Environment, expandHome } from "../../os/environment.js";
import { readOwnFile } from "../../os/files.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { stringifyExact } from "../../os/json/exact.js";
import { ProcessFamily, runInFamily } from "../../os/processes/family.js";
import { installShim } from "../../os/processes/shim.js";
import { redactedEnvelope } from "../../os/secrets/redactor.js";
import { stdoutFile } from "../../services/runs/log.js";
import type { Runtime } from "../../services/runtime/runtime.js";
import type { HookRow } from "../../store/hooks.js";

const SYSTEM_PATH = ["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin"];
/** Far more than an event shows, so that a secret is redacted whole before the text is cut again. */
const STDERR_CHARS = 64_000;

/** Runs the user's program, and then kills all that it has left. Null if it succeeded, or has been unset meanwhile. */
export async function runHook(runtime: Runtime, hook: HookRow): Promise<HookFailure | null> {
  const { config, home } = runtime;
  const configured = config.hooks[hook.name];
  if (!configured) return null;
  const env = environmentOf(runtime, hook);
  let stderr = "";
  const { ok, ending, exitCode } = await runInFamily(
    configured.map((word) => expandHome(word, env)),
    {
      env,
      input: `${stringifyExact(envelopeOf(runtime, hook))}\n`,
      timeoutMs: config.hook_timeout,
      ignoresStdout: true,
      onOutput(text) {
        stderr = tailOf(stderr + text, STDERR_CHARS);
      },
    },
  );
  // With no SIGTERM first, at which an `orcr agent answer` among them would interrupt the turn that it waits for.
  await new ProcessFamily(home, hook.id, { startedHere: true }).stop(0);
  return ok ? null : { ending, exit_code: exitCode !== null && exitCode > 0 ? exitCode : null, stderr };
}

function environmentOf({ home, ownEnvironment }: Runtime, { id, name, depth, variables }: HookRow): Environment {
  return {
    ...variables,
    // This process's own HOME may be an agent's. A container may have no record of the user.
    HOME: variables.HOME || ignoreErrors(() => userInfo().homedir) || "/",
    PATH: [dirname(installShim(home, ownEnvironment)), dirname(process.execPath), ...SYSTEM_PATH].join(":"),
    ORCR_HOME: home.root,
    ORCR_HOOK: name,
    ORCR_HOOK_DEPTH: String(depth),
    [LAUNCH_VARIABLE]: id,
  };
}

function envelopeOf({ home, store }: Runtime, { name, node_id, envelope }: HookRow): Envelope {
  const whole = envelope as Envelope;
  if (name === "run_ended") {
    const report = whole.result as RunReport;
    report.stdout = readOwnFile(stdoutFile(home, report.run, report.run.executions));
  }
  return redactedEnvelope(redactorOf(store, node_id), whole);
}
