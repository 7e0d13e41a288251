import { z } from "zod/v3";
import { type Failure, failure } from "../../../contract/errors.js";
import { mayEdit } from "../../../contract/vocabulary.js";
import type { Bounds } from "../../shared/bounds.js";
import type { Launch } from "../../shared/session.js";
import type { Reply } from "../protocol/connection.js";
import { hiddenRules } from "./sandbox.js";

const effortSchema = z.object({ applied: z.object({ model: z.string(), effort: z.unknown() }) });

const boundsSchema = z.object({
  applied: z.object({ outsideFileToolWritesBlocked: z.boolean().optional() }),
  effective: z.object({
    permissions: z.object({ deny: z.array(z.string()) }),
    sandbox: z
      .object({
        enabled: z.boolean(),
        failIfUnavailable: z.boolean(),
        allowUnsandboxedCommands: z.boolean(),
        excludedCommands: z.array(z.string()),
        filesystem: z.object({ disabled: z.boolean() }),
        credentials: z.object({ envVars: z.array(z.object({ name: z.string() })) }),
      })
      .partial()
      .default({}),
  }),
});

/** Whether the launch has settings that Claude might silently ignore. */
export function needsConfirming({ effort, bounds }: Launch): boolean {
  return effort !== null || bounds !== null;
}

/** Checks the reply to `get_settings`, since Claude silently ignores a setting that is unknown or overruled. */
export function settingsFailure(launch: Launch, reply: Reply | null): Failure | null {
  const { effort, bounds, permissions } = launch;
  const missing = bounds && unappliedBound(launch, bounds, reply);
  if (missing) {
    return failure("unsupported", `claude didn't confirm ${missing}, so it can't be held to ${permissions}.`, {
      hint: "Install a version that `orcr providers claude` lists as tested, and check your organisation's managed settings.",
    });
  }
  const applied = effortSchema.safeParse(reply?.response).data?.applied;
  if (effort === null || !applied || applied.effort === effort) return null;
  return failure("unsupported", `claude's model ${applied.model} has no effort "${effort}".`, {
    hint: "`orcr providers claude` lists the efforts of each model.",
  });
}

/** Whether the reply to `get_settings` shows a sandbox with no excluded commands. */
export function sandboxesEveryCommand(reply: Reply | null): boolean {
  const sandbox = boundsSchema.safeParse(reply?.response).data?.effective.sandbox;
  return sandbox?.enabled === true && !sandbox.excludedCommands?.length;
}

function unappliedBound({ permissions }: Launch, bounds: Bounds, reply: Reply | null): string | null {
  const settings = boundsSchema.safeParse(reply?.response).data;
  if (!settings || !hiddenRules(bounds).every((rule) => settings.effective.permissions.deny.includes(rule)))
    return "the rules that hide credentials";
  const isStrict = permissions === "workspace";
  if (isStrict && !settings.applied.outsideFileToolWritesBlocked) return "the limit on its file tools";
  if (!mayEdit(permissions) || !bounds.sandboxed) return null;
  const { enabled, failIfUnavailable, allowUnsandboxedCommands, filesystem, credentials } = settings.effective.sandbox;
  const withholds = bounds.withheld.every((name) => credentials?.envVars.some((one) => one.name === name));
  const isConfined = enabled && failIfUnavailable && filesystem?.disabled === false && withholds;
  return isConfined && !(isStrict && allowUnsandboxedCommands !== false) ? null : "its sandbox";
}
