import type { PaneRequest } from "../shared/driver.js";
import { paneCommand } from "../shared/program.js";
import type { Client } from "./client.js";
import type { Params } from "./operations.js";

type Tab = Params<"create_pane">;

/** A tab with one pane, which doesn't take the focus. */
export function tabFor(request: Omit<PaneRequest, "workspace">): Tab {
  const { label, cwd } = request;
  return { tab_label: label, focus: false, root: { type: "pane", label, cwd, command: paneCommand(request) } };
}

/** Gives the id of the tab's pane. */
export async function openTab(client: Client, tab: Tab): Promise<string> {
  return (await client.call("create_pane", tab)).layout.focused_pane_id;
}

/** herdr opens a shell in each new workspace, so the tab replaces that one. Gives the id of its pane. */
export async function openWorkspace(client: Client, label: string, tab: Tab): Promise<string> {
  const { root_pane } = await client.call("create_workspace", { label, cwd: tab.root.cwd, focus: false });
  try {
    return await openTab(client, { ...tab, tab_id: root_pane.tab_id });
  } catch (thrown) {
    await client.call("close_pane", { pane_id: root_pane.pane_id }).catch(() => {});
    throw thrown;
  }
}
