import { client, RequestError } from "@agentclientprotocol/sdk/unstable";
import { execa } from "execa";
import { settlesWithin } from "../../os/time.js";
import type { Installation, Probe } from "../provider.js";
import type { AcpAgent } from "./adapter.js";
import { AcpConnection } from "./connection.js";
import { obstacleIn } from "./endings.js";
import { choiceOf } from "./settings.js";

const PROBE_MS = 20_000;

/** Asks the agent about itself, without a prompt. What it hasn't said in time stays null. */
export async function probe({ name, adapter }: AcpAgent, installation: Installation): Promise<Probe> {
  const found: Probe = { version: null, loggedIn: null, models: null, efforts: null };
  const connection = new AcpConnection(name, installation, adapter.args ?? [], client({ name: "orcr" }));
  const ask = async (): Promise<void> => {
    found.version = (await connection.initialize()).agentInfo?.version ?? null;
    if (adapter.listModels) {
      found.models = await listModels(installation, adapter.listModels);
      return;
    }
    const opened = await connection.agent.request("session/new", { cwd: installation.cwd, mcpServers: [] });
    if (adapter.checksLogin) found.loggedIn = true;
    const models = choiceOf(opened, "model");
    found.models = models?.values.map((id) => ({ id, default: id === models.current, efforts: [] })) ?? null;
  };
  const asked = ask().catch((thrown: unknown) => {
    if (thrown instanceof RequestError && obstacleIn(thrown)?.kind === "login") found.loggedIn = false;
  });
  await connection.stop({ busy: !(await settlesWithin(asked, PROBE_MS)) });
  return found;
}

async function listModels({ command, cwd, env }: Installation, args: string[]): Promise<Probe["models"]> {
  const [program = "", ...leading] = command;
  const options = { cwd, env, extendEnv: false, stdin: "ignore", lines: true, timeout: PROBE_MS } as const;
  const { stdout } = await execa(program, [...leading, ...args], options);
  return stdout.filter((line) => /^\S+$/.test(line)).map((id) => ({ id, default: false, efforts: [] }));
}
