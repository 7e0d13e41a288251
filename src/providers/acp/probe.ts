import { RequestError } from "@agentclientprotocol/sdk/unstable";
import { settlesWithin } from "../../os/time.js";
import type { Installation, Probe } from "../shared/provider.js";
import { outputOf } from "../shared/standalone.js";
import type { AcpAgent } from "./adapter.js";
import { AcpConnection } from "./connection.js";
import { loginOrLimitIn } from "./endings.js";
import { modelsIn } from "./native-session.js";
import { versionIn } from "./versions.js";

const PROBE_MS = 45_000;

/** Asks the agent about itself, without a prompt. What it hasn't said in time stays null. */
export async function probe(agent: AcpAgent, installation: Installation): Promise<Probe> {
  const { adapter } = agent;
  const found: Probe = { version: null, loggedIn: null, models: null, efforts: null };
  if (adapter.probeArgs) {
    const [version, listed] = await Promise.all([
      outputOf(installation, adapter.probeArgs.version, PROBE_MS),
      outputOf(installation, adapter.probeArgs.models, PROBE_MS),
    ]);
    const models = listed.match(/^\S+$/gm)?.map((id) => ({ id, default: false, efforts: [] })) ?? null;
    return { ...found, version: versionIn(version), models };
  }
  const connection = new AcpConnection(agent, installation);
  const ask = async (): Promise<void> => {
    found.version = (await connection.initialize()).agentInfo?.version ?? null;
    const opened = await connection.agent.request("session/new", { cwd: installation.cwd, mcpServers: [] });
    if (adapter.checksLogin) found.loggedIn = true;
    const models = modelsIn(opened);
    found.models = models?.values.map((id) => ({ id, default: id === models.current, efforts: [] })) ?? null;
  };
  const asked = ask().catch((thrown: unknown) => {
    if (thrown instanceof RequestError && loginOrLimitIn(thrown)?.kind === "login") found.loggedIn = false;
  });
  await connection.process.stop({ busy: !(await settlesWithin(asked, PROBE_MS)) });
  return found;
}
