import { RequestError } from "@agentclientprotocol/sdk/unstable";
import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import type { AcpConnection } from "./connection.js";
import { describeError, obstacleIn } from "./endings.js";
import type { NativeSession } from "./native-session.js";

/** `configId` is null where the agent lists its models the way that preceded config options. */
interface Choice {
  configId: string | null;
  current: string;
  values: string[];
}

/** Applies the launch's mode and model, or throws `unsupported`. Gives the model that is then in use. */
export async function applySettings(
  { agent, name }: AcpConnection,
  { id: sessionId, opened }: NativeSession,
  { mode, model }: { mode?: string; model: string | null },
): Promise<string | null> {
  const set = (what: string, method: string, params: object): Promise<unknown> =>
    agent.request(method, { sessionId, ...params }).catch((thrown: unknown) => {
      if (!(thrown instanceof RequestError) || obstacleIn(thrown)) throw thrown;
      throw new OrcrError("unsupported", `${name} refused the ${what}: ${describeError(thrown)}`, { hint: HINT });
    });

  const modeId = mode ?? replacementMode(opened);
  if (modeId) await set(`mode ${modeId}`, "session/set_mode", { modeId });
  const models = modelsIn(opened);
  const value = model && fullModelId(model, models?.values ?? []);
  if (value && value !== models?.current) {
    await (models?.configId
      ? set(`model ${model}`, "session/set_config_option", { configId: models.configId, value })
      : set(`model ${model}`, "session/set_model", { modelId: value }));
  }
  return value ?? models?.current ?? null;
}

const HINT = "Run `orcr providers` to see what it offers.";

/** A session may be in a mode that only an earlier launch defined. opencode 2 would then never answer. */
function replacementMode(opened: unknown): string | undefined {
  const modes = choiceIn(opened, "mode");
  return modes && !modes.values.includes(modes.current) ? modes.values[0] : undefined;
}

/** Some agents put a model's settings in brackets after its id. */
function fullModelId(model: string, offered: string[]): string {
  return offered.includes(model) ? model : (offered.find((id) => id.startsWith(`${model}[`)) ?? model);
}

const valueSchema = z.object({ value: z.string() });
const selectSchema = z.object({
  id: z.string(),
  category: z.string(),
  currentValue: z.string(),
  options: z.array(z.union([valueSchema, z.object({ options: z.array(valueSchema) })])),
});
const configSchema = z.object({ configOptions: z.array(selectSchema.nullable().catch(null)) });
const modelsSchema = z.object({
  models: z.object({ currentModelId: z.string(), availableModels: z.array(z.object({ modelId: z.string() })) }),
});

function choiceIn(response: unknown, category: string): Choice | null {
  const select = configSchema.safeParse(response).data?.configOptions.find((option) => option?.category === category);
  if (!select) return null;
  const options = select.options.flatMap((option) => ("options" in option ? option.options : option));
  return { configId: select.id, current: select.currentValue, values: options.map((option) => option.value) };
}

export function modelsIn(response: unknown): Choice | null {
  const choice = choiceIn(response, "model");
  if (choice) return choice;
  const models = modelsSchema.safeParse(response).data?.models;
  if (!models) return null;
  return { configId: null, current: models.currentModelId, values: models.availableModels.map((one) => one.modelId) };
}
