import { OrcrError } from "../../contract/errors.js";
import { type Pane, PaneGone, type PaneRef } from "../shared/driver.js";
import { MINIMUM_PROTOCOL, type Operation, type PaneInfo, type Params, type Result } from "./operations.js";
import { type Endpoint, ignoring, request } from "./socket.js";

/** One herdr session, orcr's or the user's, as its socket shows it. */
export class Client {
  private checkedProtocol = false;

  constructor(readonly endpoint: Endpoint) {}

  async call<Name extends Operation>(operation: Name, params: Params<Name>): Promise<Result<Name>> {
    if (!this.checkedProtocol) await this.handshake();
    return request(this.endpoint, operation, params);
  }

  /** Empty when the session is not running. */
  async panes(): Promise<{ pane: Pane; info: PaneInfo }[]> {
    const listed = await this.call("list_panes", {}).catch(ignoring("not_running"));
    const { workspaces = [], panes = [] } = listed?.snapshot ?? {};
    const labels = new Map(workspaces.map(({ workspace_id, label }) => [workspace_id, label]));
    return panes.map((info) => ({ pane: toPane(info, labels.get(info.workspace_id) ?? info.workspace_id), info }));
  }

  /** Finds the pane by its terminal, since after a restart herdr gives its old id and label to a plain shell. */
  async onPane<Value extends object>(ref: PaneRef, act: (pane: Pane) => Promise<Value>): Promise<Value> {
    const found = (await this.panes()).find(({ pane }) => pane.terminal === ref.terminal);
    const result = found && (await act(found.pane).catch(ignoring("not_running", "pane_not_found")));
    if (!result) throw new PaneGone(ref);
    return result;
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
    this.checkedProtocol = true;
  }
}

export function toPane({ pane_id, terminal_id, label }: PaneInfo, workspace: string): Pane {
  return { id: pane_id, terminal: terminal_id, workspace, label: label ?? null };
}
