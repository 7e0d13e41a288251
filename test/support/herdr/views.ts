import type { Layout, Pane, Workspace } from "./layout.js";

export function paneInfo(layout: Layout, pane: Pane) {
  return {
    pane_id: pane.id,
    terminal_id: pane.terminal,
    workspace_id: pane.workspaceId,
    tab_id: pane.tabId,
    focused: pane === layout.panes[0],
    agent_status: statusOf(pane),
    revision: 0,
    label: pane.label,
    cwd: pane.cwd,
    agent: pane.reported?.agent ?? pane.detected,
    agent_session: pane.agentSession,
  };
}

export function tabInfo(layout: Layout, pane: Pane) {
  const { tab_id, workspace_id, focused, agent_status } = paneInfo(layout, pane);
  const number = layout.panes.filter(({ workspaceId }) => workspaceId === workspace_id).indexOf(pane) + 1;
  return { tab_id, workspace_id, focused, agent_status, number, label: pane.tabLabel, pane_count: 1 };
}

export function workspaceInfo(layout: Layout, workspace: Workspace) {
  const panes = layout.panes.filter(({ workspaceId }) => workspaceId === workspace.id);
  return {
    workspace_id: workspace.id,
    number: layout.workspaces.indexOf(workspace) + 1,
    label: workspace.label,
    focused: panes[0] === layout.panes[0],
    pane_count: panes.length,
    tab_count: panes.length,
    active_tab_id: panes[0].tabId,
    agent_status: statusOf(panes[0]),
  };
}

export function tabLayout(layout: Layout, { id, tabId, workspaceId, zoomed = false }: Pane) {
  const area = { x: 0, y: 0, width: layout.area.cols, height: layout.area.rows };
  const panes = [{ pane_id: id, focused: true, rect: area }];
  return { workspace_id: workspaceId, tab_id: tabId, zoomed, area, focused_pane_id: id, panes, splits: [] };
}

/** No screen is scraped, so a detected agent is idle until told otherwise. Nobody views it, so one that went idle is `done`. */
function statusOf({ reported, detected }: Pane) {
  if (reported) return reported.state === "idle" ? "done" : reported.state;
  return detected ? "idle" : "unknown";
}
