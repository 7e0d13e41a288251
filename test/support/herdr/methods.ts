import type { z } from "zod/v3";
import type { Method, PARAMS } from "./api.js";
import type { Layout } from "./layout.js";
import { PROTOCOL, readSwitches, VERSION } from "./places.js";
import { paneInfo, tabInfo, tabLayout, workspaceInfo } from "./views.js";
import { ApiError } from "./wire.js";

type Handlers = { [Name in Method]: (params: z.infer<(typeof PARAMS)[Name]>) => { type: string } };

const OK = { type: "ok" };

export function methods(layout: Layout): Handlers {
  const identity = () => ({ version: VERSION, protocol: readSwitches(process.env).protocol ?? PROTOCOL });
  const workspaces = () => layout.workspaces.map((workspace) => workspaceInfo(layout, workspace));
  const tabs = () => layout.panes.map((pane) => tabInfo(layout, pane));
  const panes = () => layout.panes.map((pane) => paneInfo(layout, pane));
  const send = (id: string, text: string, keys: string[], bracketed: boolean) => {
    layout.terminals.send(layout.pane(id).terminal, text, keys, bracketed);
    return OK;
  };

  return {
    ping: () => ({ type: "pong", ...identity() }),
    "server.stop": () => OK,
    "workspace.list": () => ({ type: "workspace_list", workspaces: workspaces() }),
    "tab.list": () => ({ type: "tab_list", tabs: tabs() }),
    "pane.list": () => ({ type: "pane_list", panes: panes() }),
    "pane.get": ({ pane_id }) => ({ type: "pane_info", pane: paneInfo(layout, layout.pane(pane_id)) }),
    "pane.send_text": ({ pane_id, text }) => send(pane_id, text, [], false),
    "pane.send_keys": ({ pane_id, keys }) => send(pane_id, "", keys, false),
    "pane.send_input": ({ pane_id, text = "", keys = [] }) => send(pane_id, text, keys, true),

    "notification.show": ({ title, body }) => {
      const client = layout.clients.at(-1);
      const reason = layout.config.notifies ? (client ? "shown" : "no_foreground_client") : "disabled";
      if (reason === "shown") client.show(`${title}: ${body}`);
      return { type: "notification_show", shown: reason === "shown", reason };
    },

    "session.snapshot": () => {
      const layouts = layout.panes.map((pane) => tabLayout(layout, pane));
      const lists = { workspaces: workspaces(), tabs: tabs(), panes: panes(), layouts };
      const agents = lists.panes.filter(({ agent }) => agent).map(({ label: _, ...agent }) => agent);
      return { type: "session_snapshot", snapshot: { ...identity(), ...lists, agents } };
    },

    "workspace.create": ({ label, cwd, env }) => {
      const workspace = layout.addWorkspace(label, cwd ?? "/");
      const shell = layout.addPane(workspace, null, { cwd, env });
      return {
        type: "workspace_created",
        workspace: workspaceInfo(layout, workspace),
        tab: tabInfo(layout, shell),
        root_pane: paneInfo(layout, shell),
      };
    },

    "layout.apply": ({ workspace_id, tab_id, tab_label, root }) => {
      if (root.command?.length === 0) throw new ApiError("invalid_layout", "the command is empty");
      const replaced = layout.panes.find(({ tabId }) => tabId === tab_id);
      if (tab_id && !replaced) throw new ApiError("tab_not_found", `tab ${tab_id} not found`);
      const pane = layout.addPane(layout.workspace(replaced?.workspaceId ?? workspace_id), tab_label, root);
      if (replaced) layout.close(replaced);
      const place = { workspace_id: pane.workspaceId, tab_id: pane.tabId, zoomed: false, focused_pane_id: pane.id };
      return { type: "layout_apply", layout: { ...place, root: { type: "pane", pane_id: pane.id, cwd: pane.cwd } } };
    },

    "pane.move": ({ pane_id, destination: to }) => {
      const pane = layout.pane(pane_id);
      const before = {
        previous_pane_id: pane.id,
        previous_workspace_id: pane.workspaceId,
        previous_tab_id: pane.tabId,
      };
      if (!pane.zoomed) {
        if (to.type === "new_tab") layout.move(pane, layout.workspace(to.workspace_id), to.label);
        else layout.move(pane, layout.addWorkspace(to.label, pane.cwd), to.tab_label);
      }
      const outcome = pane.zoomed ? { changed: false, reason: "zoomed_tab" } : { changed: true };
      const after = { pane: paneInfo(layout, pane), target_layout: tabLayout(layout, pane), focused_pane_id: pane.id };
      return { type: "pane_move", move_result: { ...outcome, ...before, ...after } };
    },

    "pane.zoom": ({ pane_id }) => {
      const pane = layout.pane(pane_id);
      pane.zoomed = !pane.zoomed;
      const changes = { changed: true, zoom_changed: true, focus_changed: false, zoomed: pane.zoomed };
      return {
        type: "pane_zoom",
        zoom: { ...changes, pane_id, focused_pane_id: pane_id, layout: tabLayout(layout, pane) },
      };
    },

    "pane.rename": ({ pane_id, label }) => {
      const pane = Object.assign(layout.pane(pane_id), { label: label ?? undefined });
      return { type: "pane_info", pane: paneInfo(layout, pane) };
    },

    "pane.close": ({ pane_id }) => {
      layout.close(layout.pane(pane_id));
      return OK;
    },

    "pane.read": ({ pane_id, source }) => {
      const { workspaceId: workspace_id, tabId: tab_id, terminal, scrolled = 0 } = layout.pane(pane_id);
      const text = layout.terminals.read(terminal, source === "visible" ? scrolled : 0);
      const screen = { format: "text", text, revision: 0, truncated: false };
      return { type: "pane_read", read: { pane_id, workspace_id, tab_id, source, ...screen } };
    },

    "pane.report_agent": ({ pane_id, source, agent, state }) => {
      if (!source.startsWith("herdr:")) layout.pane(pane_id).reported = { agent, state };
      return OK;
    },

    "pane.report_agent_session": ({ pane_id, source, agent, agent_session_id: value }) => {
      if (source.startsWith("herdr:") && value)
        layout.pane(pane_id).agentSession = { source, agent, kind: "id", value };
      return OK;
    },
  };
}
