import { client } from "@agentclientprotocol/sdk/unstable";
import type { TranscriptSource } from "../shared/provider.js";
import type { AcpAgent } from "./adapter.js";
import { AcpConnection } from "./connection.js";
import { forkNativeSession } from "./native-session.js";
import { setUpStandalone } from "./setup.js";

export async function fork({ name, adapter }: AcpAgent, source: TranscriptSource): Promise<string> {
  const connection = new AcpConnection(
    name,
    await setUpStandalone(adapter, source),
    adapter.args ?? [],
    client({ name: "orcr" }),
  );
  try {
    return await forkNativeSession(connection, source);
  } finally {
    await connection.stop({ busy: false });
  }
}
