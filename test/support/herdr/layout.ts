import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { readJson, type Session, writeJson } from "./places.js";
import type { Terminals } from "./terminals.js";
import { ApiError } from "./wire.js";

export interface Workspace {
  id: string;
  label: string;
  tabsMade: number;
}

/** A pane, and the tab that it is alone in: the stand-in has no splits. */
export interface Pane {
  id: string;
  tabId: string;
  tabLabel: string;
  workspaceId: string;
  label?: string;
  cwd: string;
  terminal: string;
  formerIds: string[];
  zoomed?: boolean;
  detected?: string;
  reported?: { agent: string; state: string };
  agentSession?: { source: string; agent: string; kind: "id"; value: string };
}

export interface Launch {
  label?: string | null;
  cwd?: string | null;
  command?: string[] | null;
  env?: Record<string, string>;
}

export class Layout {
  workspaces: Workspace[] = [];
  panes: Pane[] = [];
  private workspacesMade = 0;

  constructor(
    private readonly session: Session,
    readonly terminals: Terminals,
  ) {}

  /** Ids, labels and directories come back, around plain shells in new terminals. Closed workspaces' ids are free again. */
  restore() {
    const saved: Pick<Layout, "workspaces" | "panes"> | undefined = readJson(this.file);
    if (!saved) return;
    this.workspaces = saved.workspaces;
    this.workspacesMade = Math.max(0, ...saved.workspaces.map(({ id }) => Number(id.slice(1))));
    this.panes = saved.panes.map(({ id, tabId, tabLabel, workspaceId, label, cwd }) => {
      const place = { id, tabId, tabLabel, workspaceId };
      return { ...place, label, formerIds: [], ...this.launch(place, { cwd }) };
    });
  }

  save() {
    writeJson(this.file, { workspaces: this.workspaces, panes: this.panes });
  }

  /** A process that has exited takes its pane with it, then its tab and an emptied workspace. */
  refresh() {
    const alive = this.terminals.alive();
    this.panes = this.panes.filter(({ terminal }) => alive.has(terminal));
    for (const pane of this.panes) pane.detected = alive.get(pane.terminal);
    this.dropEmptyWorkspaces();
  }

  workspace(id: string | null | undefined) {
    const found = id ? this.workspaces.find((workspace) => workspace.id === id) : this.workspaces[0];
    if (!found) throw new ApiError("workspace_not_found", `workspace ${id} not found`);
    return found;
  }

  pane(id: string) {
    const found = this.panes.find((pane) => pane.id === id || pane.formerIds.includes(id));
    if (!found) throw new ApiError("pane_not_found", `pane ${id} not found`);
    return found;
  }

  addWorkspace(label: string | null | undefined, cwd: string) {
    const workspace = { id: `w${++this.workspacesMade}`, label: label ?? basename(cwd), tabsMade: 0 };
    this.workspaces.push(workspace);
    return workspace;
  }

  addPane(workspace: Workspace, tabLabel: string | null | undefined, launch: Launch) {
    const place = newPlace(workspace, tabLabel);
    const pane: Pane = { ...place, label: launch.label ?? undefined, formerIds: [], ...this.launch(place, launch) };
    this.panes.push(pane);
    return pane;
  }

  /** The pane and its tab get new ids, and the tab's label is only what is passed. */
  move(pane: Pane, workspace: Workspace, tabLabel: string | null | undefined) {
    pane.formerIds.push(pane.id);
    Object.assign(pane, newPlace(workspace, tabLabel));
    this.dropEmptyWorkspaces();
  }

  close(pane: Pane) {
    this.terminals.close(pane.terminal);
    this.panes = this.panes.filter((other) => other !== pane);
    this.dropEmptyWorkspaces();
  }

  private launch(place: ReturnType<typeof newPlace>, launch: Launch) {
    const cwd = launch.cwd && existsSync(launch.cwd) ? launch.cwd : (process.env.HOME ?? "/");
    const env = {
      ...process.env,
      TERM: "xterm-256color",
      COLORTERM: "truecolor",
      ...launch.env,
      HERDR_ENV: "1",
      HERDR_SOCKET_PATH: this.session.socket,
      HERDR_WORKSPACE_ID: place.workspaceId,
      HERDR_TAB_ID: place.tabId,
      HERDR_PANE_ID: place.id,
    };
    return { cwd, terminal: this.terminals.open(launch.command ?? ["/bin/sh"], cwd, env) };
  }

  private dropEmptyWorkspaces() {
    this.workspaces = this.workspaces.filter(({ id }) => this.panes.some((pane) => pane.workspaceId === id));
  }

  private get file() {
    return join(this.session.dir, "session.json");
  }
}

function newPlace(workspace: Workspace, tabLabel: string | null | undefined) {
  const number = ++workspace.tabsMade;
  const { id } = workspace;
  return { id: `${id}:p${number}`, tabId: `${id}:t${number}`, tabLabel: tabLabel ?? String(number), workspaceId: id };
}
