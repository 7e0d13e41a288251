import { type Envelope, envelope, errorEnvelope } from "../../contract/envelope.js";
import { type Failure, toFailure } from "../../contract/errors.js";
import type { Environment } from "../../os/environment.js";
import { Redactor, redactedEnvelope } from "../../os/secrets/redactor.js";
import { secretsOf } from "../../os/secrets/secrets.js";
import type { Call, Surroundings } from "../../services/runtime/call.js";
import { Runtime } from "../../services/runtime/runtime.js";
import { takeDeltas } from "../shared/deltas.js";
import { parseInput } from "../shared/parameters.js";
import type { Context, NamedVerb } from "../shared/verb.js";
import { connect } from "./connect.js";
import { loadAllVerbs } from "./index.js";

/** What an entry point supplies to run a verb. */
export interface Invocation
  extends Pick<Context, "env" | "cwd" | "signal" | "emit" | "progress" | "terminal" | "readFile"> {
  /** Lets a process that runs many verbs share one runtime between them. */
  runtimeFor?(env: Environment): Runtime;
  /** Changes who the caller is taken to be, as the SDK's scopes do. */
  adjustCaller?(caller: Call["caller"]): Call["caller"];
}

export interface Invoked {
  /** Null when the verb has written its own output. */
  envelope: Envelope | null;
  /** To be called once the envelope has, or has not, reached the caller. */
  reported(received: boolean): void;
}

/** Runs a verb on unchecked input. It never throws: whatever happens is in the envelope. */
export async function invoke(verb: NamedVerb, given: unknown, invocation: Invocation): Promise<Invoked> {
  const warnings = new Set<string>();
  const callbacks: ((received: boolean) => void)[] = [];
  // Each agent's own secrets were redacted before they were stored. This redacts the caller's from what it is shown.
  const redactor = new Redactor(secretsOf(Object.entries(invocation.env)));
  const { emit } = invocation;
  const redacted = (whole: Envelope): Envelope => redactedEnvelope(redactor, whole);
  const surroundings: Surroundings = {
    ...invocation,
    emit: emit && ((line) => emit(redactor.redact(line))),
    warn: (message) => warnings.add(message),
    afterReport: (callback) => callbacks.push(callback),
  };
  let runtime: Runtime | undefined;
  const context: Context = {
    ...invocation,
    ...surroundings,
    async connect(options) {
      runtime ??= invocation.runtimeFor?.(invocation.env) ?? new Runtime(invocation.env);
      return connect(surroundings, runtime, { ...options, adjustCaller: invocation.adjustCaller });
    },
    verbs: loadAllVerbs,
  };
  const reported = (received: boolean): void => {
    for (const callback of callbacks.toReversed()) {
      try {
        callback(received);
      } catch {
        // The envelope is out and can't be amended. At worst the caller hears of a turn twice.
      }
    }
  };
  try {
    const { input, deltas } = takeDeltas(verb, given, emit !== null);
    using listening = deltas ? (await import("../../services/deltas/listener.js")).withDeltas(context, redactor) : null;
    const report = await verb.run(parseInput(verb, input), listening ?? context);
    const kind = report?.kind ?? verb.results[0]?.kind ?? "";
    return {
      envelope: report && redacted(envelope(kind, report.result, report.error ?? null, [...warnings])),
      reported,
    };
  } catch (thrown) {
    return { envelope: redacted(errorEnvelope(toFailure(thrown), [...warnings])), reported: () => reported(false) };
  }
}

/** A call that failed before its verb could report. */
export function refused(failure: Failure): Invoked {
  return { envelope: errorEnvelope(failure), reported() {} };
}
