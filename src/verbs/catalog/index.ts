import { loadUserConfig } from "../../config/load.js";
import { type Envelope, envelope, errorEnvelope } from "../../contract/envelope.js";
import { messageOf, toFailure } from "../../contract/errors.js";
import { CALLER_VARIABLE } from "../../contract/variables.js";
import { identifyCaller } from "../../core/rights/caller.js";
import { isConfigSaved, withoutProviderVariables } from "../../core/secrets/provider-variables.js";
import type { Environment } from "../../os/environment.js";
import { Redactor, redactedEnvelope } from "../../os/redactor.js";
import { secretsOf } from "../../os/secrets.js";
import type { Call, Surroundings } from "../../services/runtime/call.js";
import { dispatch } from "../../services/runtime/dispatch.js";
import { Runtime } from "../../services/runtime/runtime.js";
import { sweep } from "../../services/sweep/sweep.js";
import { takeDeltas } from "../shared/deltas.js";
import { parseInput } from "../shared/parameters.js";
import type { Context, NamedVerb, Verb } from "../shared/verb.js";
import { VERBS, type VerbName } from "./table.js";

export const VERB_NAMES = Object.keys(VERBS) as VerbName[];

export async function loadVerb(name: VerbName): Promise<NamedVerb> {
  const module: { default: unknown } = await VERBS[name]();
  return { ...(module.default as Verb), name };
}

export function loadAllVerbs(): Promise<NamedVerb[]> {
  return Promise.all(VERB_NAMES.map(loadVerb));
}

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
  const context: Context = {
    ...invocation,
    ...surroundings,
    connect: (options) => connect(surroundings, invocation, options?.despiteConfig ?? false),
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

async function connect(surroundings: Surroundings, invocation: Invocation, despiteConfig: boolean): Promise<Call> {
  const { env, warn, signal } = surroundings;
  const runtime = invocation.runtimeFor?.(env) ?? new Runtime(env);
  try {
    // A sandbox may hide the file, and has the store's copy.
    const config = runtime.sandboxed ? null : await loadUserConfig(runtime.home);
    if (config && !isConfigSaved(runtime.store, config)) dispatch(runtime, { type: "ConfigRead", config });
  } catch (thrown) {
    if (!despiteConfig) throw thrown;
    warn(`The last good config was used. ${messageOf(thrown)}`);
  }

  await sweep(runtime);
  signal.throwIfAborted();
  const id = env[CALLER_VARIABLE] ?? env.ORCR_ID;
  const caller = identifyCaller(runtime.store, id, env.TRACEPARENT, Number(env.ORCR_HOOK_DEPTH));
  if (id && !caller.node)
    warn("ORCR_ID names no agent or run in this store, so the call was made from the root, with no parent.");
  // A sandbox hides the vault, and starts nothing that could inherit them.
  const own = runtime.sandboxed ? env : withoutProviderVariables(runtime, caller.node, env);
  const call = { ...surroundings, env: own, runtime, caller: invocation.adjustCaller?.(caller) ?? caller };
  const script = env.ORCR_MOCK_SCRIPT || caller.agent?.settings.mock_script;
  return script ? (await import("../../services/runtime/mock-script.js")).underMockScript(call, script) : call;
}
