import { type McpServer, RequestError } from "@agentclientprotocol/sdk/unstable";
import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import type { Launch } from "../shared/session.js";
import type { Adapter, Setup } from "./adapter.js";
import type { AcpConnection } from "./connection.js";
import { describeError, isOutage } from "./endings.js";
import { requireKnownMajor, requireOldest } from "./setup.js";

export interface NativeSession {
  id: string;
  /** The agent's response, which lists the session's settings. */
  opened: unknown;
  /** The agent's version. */
  version: string | null;
  takesImages: boolean;
}

const createdSchema = z.object({ sessionId: z.string() });

/** Opens or resumes the agent's session. When this resolves, any replay is over. */
export async function openNativeSession(
  connection: AcpConnection,
  { majors, oldest, escapeSetting }: Adapter,
  launch: Launch,
): Promise<NativeSession> {
  const { name } = connection;
  const { agentCapabilities: can = {}, agentInfo } = await connection.initialize();
  const version = agentInfo?.version ?? null;
  if (majors && launch.bounds) requireKnownMajor(name, version, majors);
  if (oldest) requireOldest(name, version, oldest);
  const agentSays = { version, takesImages: can.promptCapabilities?.image === true };
  const mcpServers = describeServers(launch.mcpServers, escapeSetting);
  if (!can.mcpCapabilities?.http && mcpServers.some((server) => "url" in server)) {
    throw new OrcrError("unsupported", `${name} can't reach an MCP server by URL.`, {
      hint: "Give the server as a command.",
    });
  }
  const place = { cwd: launch.cwd, mcpServers };
  if (launch.session.mode === "new")
    return { ...created(name, await connection.openSession("session/new", place)), ...agentSays };

  const { id } = launch.session;
  const method = (can.sessionCapabilities?.resume && "session/resume") || (can.loadSession && "session/load");
  if (!method) throw gone(name, id, "it doesn't advertise session/load");
  const opened = await connection.openSession(method, { sessionId: id, ...place }).catch((thrown: unknown) => {
    throw thrown instanceof RequestError && !isOutage(thrown) ? gone(name, id, describeError(thrown)) : thrown;
  });
  await connection.catchUp();
  const other = createdSchema.safeParse(opened).data?.sessionId ?? id;
  if (other !== id) throw gone(name, id, `it opened ${other} instead`);
  return { id, opened, ...agentSays };
}

export function gone(name: string, id: string, reason: string): OrcrError {
  return new OrcrError("continuity_unverified", `${name} can't open session ${id}: ${reason}`, {
    hint: "Start a new agent, and put what it needs to know in the prompt.",
    details: { session_id: id },
  });
}

export function created(name: string, opened: unknown): Pick<NativeSession, "id" | "opened"> {
  const id = createdSchema.safeParse(opened).data?.sessionId;
  if (id) return { id, opened };
  throw new OrcrError("protocol_mismatch", `${name} opened a session and gave no id for it.`, {
    hint: "Check that its command speaks the Agent Client Protocol.",
  });
}

function describeServers(servers: Launch["mcpServers"], escapeValue = (value: string): string => value): McpServer[] {
  const pairs = (record: Record<string, string>): { name: string; value: string }[] =>
    Object.entries(record).map(([name, value]) => ({ name, value: escapeValue(value) }));
  return Object.entries(servers).map(([name, server]) =>
    "url" in server
      ? { type: "http", name, url: server.url, headers: pairs(server.headers) }
      : { name, command: server.command, args: server.args, env: pairs(server.env) },
  );
}

/** One setting of a session. `configId` is null if the agent lists its models in the older `models` field. */
interface Choice {
  configId: string | null;
  current: string;
  values: string[];
}

/** Applies the mode, options and model, or throws `unsupported`. Gives the model that is then in use. */
export async function applySettings(
  { agent, name }: AcpConnection,
  { id: sessionId, opened }: NativeSession,
  { mode, options = {} }: Setup,
  model: string | null,
): Promise<string | null> {
  const set = (what: string, method: string, params: object): Promise<unknown> =>
    agent.request(method, { sessionId, ...params }).catch((thrown: unknown) => {
      if (!(thrown instanceof RequestError) || isOutage(thrown)) throw thrown;
      const hint = "Run `orcr providers` to see what it offers.";
      throw new OrcrError("unsupported", `${name} refused the ${what}: ${describeError(thrown)}`, { hint });
    });

  const modeId = mode ?? replacementMode(opened);
  if (modeId) await set(`mode ${modeId}`, "session/set_mode", { modeId });
  for (const [configId, value] of Object.entries(options)) {
    await set(`setting ${configId}`, "session/set_config_option", { configId, value });
  }
  const models = modelsIn(opened);
  const value = model && fullModelId(model, models?.values ?? []);
  if (value && value !== models?.current) {
    await (models?.configId
      ? set(`model ${model}`, "session/set_config_option", { configId: models.configId, value })
      : set(`model ${model}`, "session/set_model", { modelId: value }));
  }
  return value ?? models?.current ?? null;
}

/** The mode to switch to if the session's mode no longer exists, since opencode 2 would then hang. */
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
