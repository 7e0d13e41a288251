import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { type ClientApp, client, RequestError, type SessionUpdate } from "@agentclientprotocol/sdk/unstable";
import { messageOf, OrcrError } from "../../contract/errors.js";
import { type TranscriptMessage, transcriptMessage } from "../../contract/transcript.js";
import { makePrivateDirectory } from "../../os/files.js";
import { Home } from "../../os/home.js";
import { settlesWithin } from "../../os/time.js";
import type { Installation, Probe, Transcript, TranscriptSource } from "../shared/provider.js";
import { runStandalone } from "../shared/standalone.js";
import type { AcpAgent, Adapter } from "./adapter.js";
import { AcpConnection } from "./connection.js";
import { apiErrorIn, causeOf, describeError } from "./endings.js";
import { created, gone, modelsIn } from "./native-session.js";
import { originalPrompt } from "./prompt-text.js";
import { UpdateAssembler, type UpdateEvent } from "./updates.js";

// The uses of an agent outside any turn: a probe, a replay and a fork.

const PROBE_MS = 45_000;

/** Asks the agent about itself, without a prompt. What it hasn't said in time stays null. */
export async function probe(agent: AcpAgent, installation: Installation): Promise<Probe> {
  const { adapter } = agent;
  const found: Probe = { version: null, loggedIn: null, models: null, efforts: null };
  if (adapter.probe) return { ...found, ...(await adapter.probe(installation)) };
  const connection = new AcpConnection(agent, installation);
  const ask = async (): Promise<void> => {
    found.version = (await connection.initialize()).agentInfo?.version ?? null;
    const opened = await connection.agent.request("session/new", { cwd: installation.cwd, mcpServers: [] });
    if (adapter.checksLogin) found.loggedIn = true;
    const models = modelsIn(opened);
    const entryOf = (id: string) => ({
      id: adapter.modelName?.(id) ?? id,
      default: id === models?.current,
      efforts: [],
    });
    found.models = models?.values.map(entryOf) ?? null;
  };
  const asked = ask().catch((thrown: unknown) => {
    if (thrown instanceof RequestError && causeOf(apiErrorIn(thrown)) === "login") found.loggedIn = false;
  });
  await connection.process.stop({ busy: !(await settlesWithin(asked, PROBE_MS)) });
  return found;
}

/** A cold start can take over a minute. */
const REPLAY_MS = 120_000;

/** The conversation as the agent replays it on `session/load`. Each read starts the agent once. */
export function openTranscript(agent: AcpAgent, source: TranscriptSource): Transcript {
  let yielded = 0;
  return {
    path: null,
    async *read() {
      const messages = await runStandalone(source, (standalone) =>
        inScratchFolder(source, (folder) => replay(agent, standalone, folder)),
      );
      for (const message of messages.slice(yielded)) {
        yielded += 1;
        yield message;
      }
    },
  };
}

/** The folder is hidden from every agent, since it may hold a copy of a login. */
async function inScratchFolder<Result>(
  { env }: Installation,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = makePrivateDirectory(new Home(env).lastingFile("acp", randomUUID()));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function replay(agent: AcpAgent, source: TranscriptSource, folder: string): Promise<TranscriptMessage[]> {
  const { sessionId, cwd } = source;
  const env = { ...source.env, ...(await agent.adapter.copySession?.(source, folder)) };
  const messages: TranscriptMessage[] = [];
  const updates = new UpdateAssembler(cwd, (event) => messages.push(...toMessages(event)));
  const app = client({ name: "orcr" }).onNotification("session/update", ({ params }) => {
    if (params.sessionId === sessionId) updates.add(cleaned(params.update, agent.adapter));
  });
  const connection = await connectStandalone(agent, { ...source, env }, folder, app);
  const load = async (): Promise<void> => {
    const { agentCapabilities } = await connection.initialize();
    if (!agentCapabilities?.loadSession) throw new Error("it doesn't advertise session/load");
    await connection.openSession("session/load", { sessionId, cwd, mcpServers: [] });
    await connection.catchUp();
  };
  try {
    const loaded = load();
    if (!(await settlesWithin(loaded, REPLAY_MS))) throw new Error(`it took over ${REPLAY_MS / 1000} s`);
    await loaded;
    updates.flush();
    return messages;
  } catch (thrown) {
    const reason = thrown instanceof RequestError ? describeError(thrown) : messageOf(thrown);
    throw new OrcrError("transcript_unavailable", `${agent.name} can't replay session ${sessionId}: ${reason}`, {
      hint: "`orcr agent inspect` has the last turn's answer.",
      details: { session_id: sessionId },
    });
  } finally {
    await connection.process.stop({ busy: false });
  }
}

function cleaned(update: SessionUpdate, { cleanReplay }: Adapter): SessionUpdate {
  if (update.sessionUpdate !== "user_message_chunk" && update.sessionUpdate !== "agent_message_chunk") return update;
  if (update.content.type !== "text" || !cleanReplay) return update;
  return { ...update, content: { type: "text", text: cleanReplay(update.content.text) } };
}

function toMessages(event: UpdateEvent): TranscriptMessage[] {
  switch (event.type) {
    case "prompt": {
      const text = originalPrompt(event.text);
      return text === "" ? [] : [transcriptMessage("user", { text })];
    }
    case "message":
      return [transcriptMessage("assistant", { text: event.text })];
    case "tool_call": {
      const { id, name, input } = event;
      return [transcriptMessage("assistant", { tool_calls: [{ id, name, input }] })];
    }
    case "tool_result":
      return [transcriptMessage("tool", { tool_call_id: event.id, text: event.output })];
    default:
      return [];
  }
}

/** Gives the id of the copy. */
export function fork(agent: AcpAgent, source: TranscriptSource): Promise<string> {
  return inScratchFolder(source, (folder) => forkIn(folder, agent, source));
}

async function forkIn(folder: string, agent: AcpAgent, source: TranscriptSource): Promise<string> {
  const { sessionId, cwd } = source;
  const connection = await connectStandalone(agent, source, folder);
  try {
    await connection.initialize();
    return created(agent.name, await connection.openSession("session/fork", { sessionId, cwd, mcpServers: [] })).id;
  } catch (thrown) {
    throw thrown instanceof RequestError ? gone(agent.name, sessionId, describeError(thrown)) : thrown;
  } finally {
    await connection.process.stop({ busy: false });
  }
}

/** Starts the agent for a replay or a fork, without the project's settings unless the project is trusted. */
async function connectStandalone(
  agent: AcpAgent,
  source: TranscriptSource,
  folder: string,
  app?: ClientApp,
): Promise<AcpConnection> {
  const { withoutProject } = agent.adapter;
  return new AcpConnection(
    agent,
    source.loadsProject || !withoutProject ? source : await withoutProject(source, folder),
    app,
  );
}
