import { parseJson } from "../../os/json.js";
import {
  type AttachCommand,
  type AttachOptions,
  type DriverOptions,
  type HostIntegration,
  type HostState,
  type OtherSession,
  type Pane,
  type PaneDriver,
  PaneGone,
  type PaneInput,
  type PaneRef,
  type PaneRequest,
  pastable,
} from "../shared/driver.js";
import { paneCommand } from "../shared/program.js";
import { attachCommand, listIntegrations, otherSessions, runHerdr } from "./cli.js";
import { type Client, ignoring, toPane } from "./client.js";
import type { Params } from "./operations.js";
import { OwnedSession } from "./session.js";

export class HerdrDriver implements PaneDriver {
  private readonly session: OwnedSession;

  constructor(private readonly options: DriverOptions) {
    this.session = new OwnedSession(options);
  }

  async describe(): Promise<HostState> {
    const [printed, running] = await Promise.all([runHerdr(this.options, ["--version"]), this.session.isRunning()]);
    return { version: printed.replace(/^herdr/, "").trim(), running };
  }

  async list(): Promise<Pane[]> {
    return (await this.client.panes()).map(({ pane }) => pane);
  }

  async create(request: PaneRequest): Promise<Pane | null> {
    const { workspace, label, cwd } = request;
    const root = { type: "pane", label, cwd, command: paneCommand(request) } as const;
    const tab = { tab_label: label, focus: false, root };
    await this.session.ensureRunning();
    const pane_id = await this.inWorkspace(
      workspace,
      (workspace_id) => this.openTab({ ...tab, workspace_id }),
      () => this.openWorkspace(workspace, tab),
    );
    const found = await this.client.call("get_pane", { pane_id }).catch(ignoring("pane_not_found"));
    return found ? toPane(found.pane, workspace) : null;
  }

  move(ref: PaneRef, workspace: string): Promise<Pane> {
    return this.client.onPane(ref, async (pane) => {
      if (pane.workspace === workspace) return pane;
      const moveTo = async (destination: Params<"move_pane">["destination"]): Promise<Pane> => {
        const { move_result } = await this.client.call("move_pane", { pane_id: pane.id, focus: false, destination });
        return move_result.changed ? toPane(move_result.pane, workspace) : pane;
      };
      // A tab's label is lost unless it is passed again.
      return this.inWorkspace(
        workspace,
        (workspace_id) => moveTo({ type: "new_tab", workspace_id, label: pane.label }),
        () => moveTo({ type: "new_workspace", label: workspace, tab_label: pane.label }),
      );
    });
  }

  async close(pane: PaneRef): Promise<void> {
    try {
      await this.client.onPane(pane, ({ id }) => this.client.call("close_pane", { pane_id: id }));
    } catch (thrown) {
      if (!(thrown instanceof PaneGone)) throw thrown;
    }
  }

  async type(pane: PaneRef, { text = "", keys = [] }: PaneInput): Promise<void> {
    const input = { text: pastable(text) || undefined, keys: keys.map((key) => (key === "escape" ? "esc" : key)) };
    await this.client.onPane(pane, ({ id }) => this.client.call("send_input", { pane_id: id, ...input }));
  }

  read(pane: PaneRef): Promise<string> {
    return this.client.read(pane);
  }

  attachCommand(ref: PaneRef, options: AttachOptions): Promise<AttachCommand> {
    return this.client.onPane(ref, async (pane) => attachCommand(this.session.options, pane, options));
  }

  async notify(title: string, body: string): Promise<void> {
    if (!(await this.session.isRunning())) return;
    await this.client.call("notify", { title: pastable(title), body: pastable(body), sound: "request" });
  }

  integrations(): Promise<Record<string, HostIntegration>> {
    return listIntegrations(this.options);
  }

  otherSessions(): Promise<OtherSession[]> {
    return otherSessions(this.options);
  }

  async contractDrift(): Promise<string[]> {
    const { findDrift } = await import("./drift.js");
    return findDrift(parseJson(await runHerdr(this.options, ["api", "schema", "--json"])));
  }

  stop(): Promise<void> {
    return this.session.stop();
  }

  private get client(): Client {
    return this.session.client;
  }

  /** Labels are not unique, so a workspace is made under a lock. One that is found may close before it is used. */
  private async inWorkspace<Value>(
    label: string,
    enter: (workspaceId: string) => Promise<Value>,
    create: () => Promise<Value>,
  ): Promise<Value> {
    const enterIfThere = async (): Promise<Value | undefined> => {
      const { workspaces } = await this.client.call("list_workspaces", {});
      const workspace = workspaces.find((candidate) => candidate.label === label);
      return workspace && enter(workspace.workspace_id).catch(ignoring("workspace_not_found"));
    };
    return (await enterIfThere()) ?? this.session.exclusively(async () => (await enterIfThere()) ?? create());
  }

  /** herdr opens a shell in each new workspace, so the agent's pane replaces that tab. */
  private async openWorkspace(label: string, tab: Params<"create_pane">): Promise<string> {
    const { root_pane } = await this.client.call("create_workspace", { label, cwd: tab.root.cwd, focus: false });
    try {
      return await this.openTab({ ...tab, tab_id: root_pane.tab_id });
    } catch (thrown) {
      await this.client.call("close_pane", { pane_id: root_pane.pane_id }).catch(() => {});
      throw thrown;
    }
  }

  /** Gives the id of the tab's one pane. */
  private async openTab(tab: Params<"create_pane">): Promise<string> {
    return (await this.client.call("create_pane", tab)).layout.focused_pane_id;
  }
}
