import { parseJson } from "../../os/json.js";
import { versionIn } from "../../os/printed.js";
import { type DriverOptions, type Pane, type PaneDriver, PaneGone, pastable } from "../shared/driver.js";
import { paneCommand } from "../shared/program.js";
import { attachCommand, listIntegrations, otherSessions, runHerdr } from "./cli.js";
import { ignoring, toPane } from "./client.js";
import type { Params } from "./operations.js";
import { OwnedSession } from "./session.js";

export function herdrDriver(options: DriverOptions): PaneDriver {
  const session = new OwnedSession(options);
  return {
    async describe() {
      const [printed, running] = await Promise.all([runHerdr(options, ["--version"]), session.isRunning()]);
      return { version: versionIn(printed, /herdr (\d\S*)/), running };
    },

    async create(request) {
      const { workspace, label, cwd } = request;
      const root = { type: "pane", label, cwd, command: paneCommand(request) } as const;
      const tab = { tab_label: label, focus: false, root };
      await session.ensureRunning();
      const pane_id = await inWorkspace(
        session,
        workspace,
        (workspace_id) => openTab(session, { ...tab, workspace_id }),
        () => openWorkspace(session, workspace, tab),
      );
      const found = await session.client.call("get_pane", { pane_id }).catch(ignoring("pane_not_found"));
      return found ? toPane(found.pane, workspace) : null;
    },

    move: (ref, workspace) =>
      session.client.onPane(ref, async (pane) => {
        if (pane.workspace === workspace) return pane;
        const moveTo = async (destination: Params<"move_pane">["destination"]): Promise<Pane> => {
          const { move_result } = await session.client.call("move_pane", {
            pane_id: pane.id,
            focus: false,
            destination,
          });
          return move_result.changed ? toPane(move_result.pane, workspace) : pane;
        };
        // A tab's label is lost unless it is passed again.
        return inWorkspace(
          session,
          workspace,
          (workspace_id) => moveTo({ type: "new_tab", workspace_id, label: pane.label }),
          () => moveTo({ type: "new_workspace", label: workspace, tab_label: pane.label }),
        );
      }),

    async close(pane) {
      try {
        await session.client.onPane(pane, ({ id }) => session.client.call("close_pane", { pane_id: id }));
      } catch (thrown) {
        if (!(thrown instanceof PaneGone)) throw thrown;
      }
    },

    async type(pane, { text = "", keys = [] }) {
      const input = { text: pastable(text) || undefined, keys: keys.map((key) => (key === "escape" ? "esc" : key)) };
      await session.client.onPane(pane, ({ id }) => session.client.call("send_input", { pane_id: id, ...input }));
    },

    async notify(title, body) {
      if (!(await session.isRunning())) return;
      await session.client.call("notify", { title: pastable(title), body: pastable(body), sound: "request" });
    },

    async contractDrift() {
      const { findDrift } = await import("./drift.js");
      return findDrift(parseJson(await runHerdr(options, ["api", "schema", "--json"])));
    },

    list: async () => (await session.client.panes()).map(({ pane }) => pane),
    read: (pane) => session.client.read(pane),
    attachCommand: (ref, how) => session.client.onPane(ref, async (pane) => attachCommand(session.options, pane, how)),
    integrations: () => listIntegrations(options),
    otherSessions: () => otherSessions(options),
    stop: () => session.stop(),
  };
}

/** Labels are not unique, so a workspace is made under a lock. One that is found may close before it is used. */
async function inWorkspace<Value>(
  session: OwnedSession,
  label: string,
  enter: (workspaceId: string) => Promise<Value>,
  create: () => Promise<Value>,
): Promise<Value> {
  const enterIfThere = async (): Promise<Value | undefined> => {
    const { workspaces } = await session.client.call("list_workspaces", {});
    const workspace = workspaces.find((candidate) => candidate.label === label);
    return workspace && enter(workspace.workspace_id).catch(ignoring("workspace_not_found"));
  };
  return (await enterIfThere()) ?? session.exclusively(async () => (await enterIfThere()) ?? create());
}

/** herdr opens a shell in each new workspace, so the agent's pane replaces that tab. */
async function openWorkspace(session: OwnedSession, label: string, tab: Params<"create_pane">): Promise<string> {
  const { root_pane } = await session.client.call("create_workspace", { label, cwd: tab.root.cwd, focus: false });
  try {
    return await openTab(session, { ...tab, tab_id: root_pane.tab_id });
  } catch (thrown) {
    await session.client.call("close_pane", { pane_id: root_pane.pane_id }).catch(() => {});
    throw thrown;
  }
}

/** Gives the id of the tab's one pane. */
async function openTab({ client }: OwnedSession, tab: Params<"create_pane">): Promise<string> {
  return (await client.call("create_pane", tab)).layout.focused_pane_id;
}
