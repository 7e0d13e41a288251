import { OrcrError } from "../../contract/errors.js";
import type { Result } from "../../core/apply.js";
import { keyFor } from "../../core/keys/keys.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { requireCapability } from "../../core/rights/support.js";
import { variablesOf } from "../../core/secrets/environment.js";
import { providerEnvironment } from "../../core/secrets/provider-variables.js";
import type { Environment } from "../../os/environment.js";
import { isDirectory } from "../../os/files.js";
import { chooseProvider, installedCommand } from "../../providers/registry.js";
import type { FoundSession } from "../../providers/shared/transfer.js";
import type { Call } from "../runtime/call.js";
import { environmentToPass } from "../runtime/caller.js";
import { dispatch } from "../runtime/dispatch.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { workingDirectory } from "../start/cwd.js";
import { type AgentRequest, draftAgent } from "../start/draft.js";
import { resolveSettings } from "../start/settings.js";
import { withSessions } from "./sessions.js";

interface Adoption {
  request: AgentRequest & { agent: string };
  sessionId: string;
  env: Environment;
  key: string | null;
}

/** Makes an idle agent of a session that was begun without orcr. */
export async function adoptSession(call: Call, adoption: Adoption): Promise<Result<"AdoptionRequested">> {
  const { runtime, caller } = call;
  const { request, sessionId } = adoption;
  refuseInSandbox(runtime);
  requireUnconfined(caller, "adopt a session, which may be any conversation of the user's");
  const environment = environmentToPass(call, adoption.env);
  const env = variablesOf(environment);
  // The mock can't take over a real conversation, so under a script it begins one of its own.
  const found: FoundSession = caller.mockScript ? { cwd: null } : await findSession(call, adoption, env);
  if (request.cwd === undefined && found.cwd !== null && !isDirectory(found.cwd)) {
    throw new OrcrError("invalid_input", `The session was begun in ${found.cwd}, which is gone.`, {
      hint: "Create it again, or say with --cwd where the agent is to work.",
    });
  }
  const resolved = await resolveSettings(call, { ...request, cwd: request.cwd ?? found.cwd ?? undefined }, env);
  requireCapability(runtime, resolved, "adopt", "adopting a session");
  const refusal = found.refuses?.({ ...resolved.settings, worktree: request.worktree ?? false });
  if (refusal) throw new OrcrError("unsupported", refusal.message, { hint: refusal.hint });
  const origin = { session_id: caller.mockScript ? null : sessionId, memo: found.memo ?? null };
  const blueprint = { ...draftAgent(call, request, resolved, environment), origin };
  const named = { verb: "adopt", provider: resolved.provider, session: sessionId };
  const key = keyFor(runtime.store, caller, adoption.key, { named, step: [named] });
  return dispatch(runtime, { type: "AdoptionRequested", caller, blueprint, key });
}

function findSession(call: Call, { request, sessionId }: Adoption, callers: Environment): Promise<FoundSession> {
  const { config } = call.runtime;
  const provider = chooseProvider(request.agent, config, callers);
  const env = providerEnvironment(call.runtime, provider.name, callers);
  if (!provider.headless.capabilities.includes("adopt")) {
    throw new OrcrError("unsupported", `${provider.name} doesn't support adopting a session.`, {
      hint: "Start a new agent, and put what it needs to know in the prompt.",
      details: { provider: provider.name, capability: "adopt" },
    });
  }
  const installation = {
    command: installedCommand(provider, config, env),
    cwd: workingDirectory(call, request.cwd),
    env,
  };
  return withSessions(call, provider.name, installation, (transfer, source) => transfer.find(source, sessionId));
}
