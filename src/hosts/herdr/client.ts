import { OrcrError } from "../../contract/errors.js";
import { type Pane, PaneGone, type PaneRef } from "../shared/driver.js";
import { isRefusal, NotRunning } from "./errors.js";
import { MINIMUM_PROTOCOL, type Operation, type PaneInfo, type Params, type Result } from "./operations.js";
import { type Endpoint, request } from "./socket.js";

/** One herdr session, orcr's or the user's, as its socket shows it. */
export class Client {
  private greeted = false;

  constructor(readonly endpoint: Endpoint) {}

  async call<Name extends Operation>(operation: Name, params: Params<Name>): Promise<Result<Name>> {
    if (!this.greeted) await this.handshake();
    return request(this.endpoint, operation, params);
  }

  /** Empty when the session is not running. */
  async panes(): Promise<{ pane: Pane; info: PaneInfo }[]> {
    try {
      const { workspaces, panes } = (await this.call("list_panes", {})).snapshot;
      const labels = new Map(workspaces.map(({ workspace_id, label }) => [workspace_id, label]));
      return panes.map((info) => ({ pane: toPane(info, labels.get(info.workspace_id) ?? info.workspace_id), info }));
    } catch (thrown) {
      if (thrown instanceof NotRunning) return [];
      throw thrown;
    }
  }

  /** Acts on the pane where it is now. After a restart herdr puts a plain shell under a pane's old id and label. */
  async onPane<Value>(ref: PaneRef, act: (pane: Pane) => Promise<Value>): Promise<Value> {
    const found = (await this.panes()).find(({ pane }) => pane.terminal === ref.terminal);
    if (!found) throw new PaneGone(ref);
    return act(found.pane).catch((thrown: unknown) => {
      throw thrown instanceof NotRunning || isRefusal(thrown, "pane_not_found") ? new PaneGone(ref) : thrown;
    });
  }

  async read(ref: PaneRef): Promise<string> {
    const { read } = await this.onPane(ref, ({ id }) => this.call("read_screen", { pane_id: id, source: "visible" }));
    return read.text;
  }

  private async handshake(): Promise<void> {
    const { version, protocol } = await request(this.endpoint, "handshake", {});
    if (protocol < MINIMUM_PROTOCOL) {
      const message = `herdr ${version} speaks protocol ${protocol}, and orcr needs ${MINIMUM_PROTOCOL} or later.`;
      throw new OrcrError("protocol_mismatch", message, {
        hint: `Install herdr 0.8.0 or later and run \`herdr session stop ${this.endpoint.session}\`, or use \`--host headless\`.`,
        details: { protocol, minimum_protocol: MINIMUM_PROTOCOL },
      });
    }
    this.greeted = true;
  }
}

export function toPane({ pane_id, terminal_id, label }: PaneInfo, workspace: string): Pane {
  return { id: pane_id, terminal: terminal_id, workspace, label: label ?? null };
}
