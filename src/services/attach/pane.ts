import { OrcrError } from "../../contract/errors.js";
import type { HostName } from "../../contract/vocabulary.js";
import { type AttachOptions, type Pane, type PaneDriver, PaneGone } from "../../hosts/shared/driver.js";
import { openDriver } from "../../sessions/drivers.js";
import { PaneFolder } from "../../sessions/pane/folder.js";
import { isTuiRunning } from "../../sessions/pane/processes.js";
import type { AgentRow } from "../../store/agents.js";
import type { PaneRow } from "../../store/panes.js";
import { findPane } from "../panes/find.js";
import type { Call } from "../runtime/call.js";
import type { Runtime } from "../runtime/runtime.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { type AttachEnd, Attachment } from "./attachment.js";

/** The agent's pane, if its TUI is running. What a restarted host has put in its place is only a shell. */
export function livePaneOf({ store, home }: Runtime, agentId: string): PaneRow | null {
  const row = store.panes.of(agentId);
  return row?.terminal && !row.closing && isTuiRunning(new PaneFolder(home, row.id), row.id) ? row : null;
}

export async function viewPane(
  call: Call,
  agent: AgentRow,
  row: PaneRow,
  { takeover }: AttachOptions,
): Promise<AttachEnd> {
  const { runtime } = call;
  const { driver, pane } = await reach(call, row);
  const command = await driver.attachCommand(pane, { takeover });
  await using attachment = new Attachment(call, agent);
  attachment.begin(takeover, null);
  await attachment.displaceOthers();
  const end = await attachment.show(command);
  // A viewer whose pane has closed under it may call that a failure.
  if (typeof end === "number" && end !== 0 && livePaneOf(runtime, agent.id)?.id === row.id) {
    throw viewerFailed(agent, end);
  }
  return end;
}

export async function readScreen(call: Call, agent: AgentRow): Promise<string> {
  refuseInSandbox(call.runtime);
  const row = livePaneOf(call.runtime, agent.id);
  if (!row) {
    throw new OrcrError("invalid_state", `${agent.path} has no pane: it is ${agent.status} on ${agent.host}.`, {
      hint: `Read its conversation with \`orcr agent logs /${agent.path}\`.`,
      details: { status: agent.status },
    });
  }
  const { driver, pane } = await reach(call, row);
  return driver.read(pane);
}

export function viewerFailed({ path, host }: { path: string; host: HostName }, code: number): OrcrError {
  return new OrcrError("host_unavailable", `${host}'s viewer exited with code ${code}; it may have said why above.`, {
    hint: `If someone else is looking at the pane, run \`orcr agent attach /${path} --takeover\`.`,
    details: { exit_code: code },
  });
}

async function reach({ runtime, env }: Call, row: PaneRow): Promise<{ driver: PaneDriver; pane: Pane }> {
  const driver = await openDriver(runtime.home, row.place, env);
  const pane = await findPane(runtime, driver, row);
  if (!pane) throw new PaneGone({ terminal: row.terminal ?? "" });
  return { driver, pane };
}
