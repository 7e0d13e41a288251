import { isPath } from "../../contract/path.js";
import { documentsIn, versionIn } from "../../os/json/printed.js";
import { type DriverOptions, type Pane, type PaneDriver, PaneGone, pastable } from "../shared/driver.js";
import { attachCommand, listIntegrations, otherSessions, runHerdr, runningSessions } from "./cli.js";
import { ignoring, request, toPane } from "./client.js";
import type { Params, Size } from "./operations.js";
import { KEEPER_LABEL, OwnedSession } from "./session.js";
import { openTab, openWorkspace, tabFor } from "./tabs.js";

/** A turn waits for its notification, and must not be held up for long by a stuck session of the user's. */
const NOTIFY_DEADLINE_MS = 2000;

export function herdrDriver(options: DriverOptions): PaneDriver {
  const session = new OwnedSession(options);
  return {
    async describe() {
      const [printed, running] = await Promise.all([runHerdr(options, ["--version"]), session.isRunning()]);
      return { version: versionIn(printed, /herdr (\d\S*)/), running };
    },

    async create(wanted) {
      const [{ workspace }, tab] = [wanted, tabFor(wanted)];
      await session.ensureRunning();
      const pane_id = await inWorkspace(
        session,
        workspace,
        (workspace_id) => openTab(session.client, { ...tab, workspace_id }),
        () => openWorkspace(session.client, workspace, tab),
      );
      const { panes, sizes } = await session.client.snapshot();
      const pane = panes.find((one) => one.pane.id === pane_id)?.pane ?? null;
      if (pane && sizes.some(isCramped)) await enlarge(session, pane);
      return pane;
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

    /** herdr shows a notification only to the clients of the session that gets it, and people sit in their own. */
    async notify(title, body) {
      const params = { title: pastable(title), body: pastable(body), sound: "request" } as const;
      const sessions = await runningSessions(session.options);
      await Promise.allSettled(
        sessions.map((endpoint) => request({ ...endpoint, deadlineMs: NOTIFY_DEADLINE_MS }, "notify", params)),
      );
    },

    async contractDrift() {
      const { apiSchema, findDrift } = await import("./drift.js");
      return findDrift(documentsIn(await runHerdr(options, ["api", "schema", "--json"]), apiSchema)[0]);
    },

    async list() {
      const { panes } = await session.client.snapshot();
      const listed = panes.flatMap(({ pane }) => (pane.label === KEEPER_LABEL ? [] : pane));
      if (listed.some(({ label }) => !isPath(label ?? ""))) session.keepWhenStopped();
      return listed;
    },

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

/** In less than a standard terminal, a TUI may wrap or cut the lines that orcr reads. */
function isCramped({ width, height }: Size): boolean {
  return width < 80 || height < 24;
}

/**
 * A new pane is as small as the one in view, which goes by herdr's version and config, and by any split. The socket
 * can't set a size, but a pane keeps that of its last viewer, so this attaches one that leaves at once.
 */
async function enlarge({ options }: OwnedSession, { terminal }: Pane): Promise<void> {
  const args = ["terminal", "session", "control", terminal, "--cols", "120", "--rows", "40"];
  // The pane is running by now, and a small one is better than one that nobody knows of.
  await runHerdr(options, args).catch(() => {});
}
