import { RequestError } from "@agentclientprotocol/sdk/unstable";
import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import { type Launch, OWN_SERVER, type SessionEvent } from "../session.js";
import type { Adapter } from "./adapter.js";
import type { AcpConnection } from "./connection.js";
import { describeError, obstacleIn } from "./endings.js";
import type { NativeSession } from "./native-session.js";

/** `configId` is null where the agent lists its models the way that preceded config options. */
interface ModelChoice {
  configId: string | null;
  current: string;
  values: string[];
}

/** Applies the launch's mode and model, or throws `unsupported`. Gives the model that is then in use. */
export async function applySettings(
  { agent, name }: AcpConnection,
  { id: sessionId, opened }: NativeSession,
  { modes }: Adapter,
  { model, permissions }: Launch,
): Promise<string | null> {
  const set = (what: string, method: string, params: object): Promise<unknown> =>
    agent.request(method, { sessionId, ...params }).catch((thrown: unknown) => {
      if (!(thrown instanceof RequestError) || obstacleIn(thrown)) throw thrown;
      throw new OrcrError("unsupported", `${name} refused the ${what}: ${describeError(thrown)}`, { hint: HINT });
    });

  if (modes) await set(`mode ${modes[permissions]}`, "session/set_mode", { modeId: modes[permissions] });
  const models = modelsIn(opened);
  const value = model && fullModelId(model, models?.values ?? []);
  if (value && value !== models?.current) {
    await (models?.configId
      ? set(`model ${model}`, "session/set_config_option", { configId: models.configId, value })
      : set(`model ${model}`, "session/set_model", { modelId: value }));
  }
  return value ?? models?.current ?? null;
}

/** Throws `unsupported` if the agent has ignored the caller's MCP servers. The loss of orcr's own only gives a notice. */
export async function checkMcpServers(
  { agent }: AcpConnection,
  { id: sessionId }: NativeSession,
  { whyNoMcp }: Adapter,
  { mcpServers, permissions }: Launch,
): Promise<SessionEvent | null> {
  const names = Object.keys(mcpServers);
  if (names.length === 0) return null;
  const refusal = await whyNoMcp?.((modeId) => agent.request("session/set_mode", { sessionId, modeId }), permissions);
  if (!refusal) return null;
  const { message, hint } = refusal;
  if (names.some((name) => name !== OWN_SERVER)) throw new OrcrError("unsupported", message, { hint });
  return { type: "notice", message: `This agent can't delegate: ${message} ${hint}` };
}

const HINT = "Run `orcr providers` to see what it offers.";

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

export function modelsIn(response: unknown): ModelChoice | null {
  const select = configSchema.safeParse(response).data?.configOptions.find((option) => option?.category === "model");
  if (select) {
    const options = select.options.flatMap((option) => ("options" in option ? option.options : option));
    return { configId: select.id, current: select.currentValue, values: options.map((option) => option.value) };
  }
  const models = modelsSchema.safeParse(response).data?.models;
  if (!models) return null;
  return { configId: null, current: models.currentModelId, values: models.availableModels.map((one) => one.modelId) };
}
