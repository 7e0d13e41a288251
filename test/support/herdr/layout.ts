import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { PROTOCOL, readConfig, readJson, readSwitches, type Session, type Size, writeJson } from "./places.js";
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
  /** How many lines a viewer has scrolled up. */
  scrolled?: number;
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

const SIDEBAR_COLS = 26;
/** Up to this width herdr has a header of two rows in place of its sidebar and tab bar. */
const MOBILE_COLS = 64;
const RESUME: Record<string, string> = { claude: "claude --resume", codex: "codex resume" };

export class Layout {
  workspaces: Workspace[] = [];
  panes: Pane[] = [];
  readonly config = readConfig(process.env);
  /** The people who have the whole session open. The last one's window decides the size of every pane. */
  readonly clients: { size: Size; show(line: string): void }[] = [];
  private workspacesMade = 0;
  /** From 0.9, panes whose processes have died stay in the saved session until something else changes it. */
  private keepsSaved = false;

  constructor(
    private readonly session: Session,
    readonly terminals: Terminals,
  ) {}

  /** The room for a pane. */
  get area(): Size {
    const { cols, rows } = this.clients.at(-1)?.size ?? this.config.headless;
    return cols <= MOBILE_COLS ? { cols, rows: rows - 2 } : { cols: cols - SIDEBAR_COLS, rows: rows - 1 };
  }

  /**
   * Ids, labels and directories come back, around plain shells in new terminals. Closed workspaces' ids are free again.
   * Where a hook has reported an agent's session, the command that resumes it is typed into the shell.
   */
  restore() {
    const saved: Pick<Layout, "workspaces" | "panes"> | undefined = readJson(this.file);
    if (!saved) return;
    this.workspaces = saved.workspaces;
    this.workspacesMade = Math.max(0, ...saved.workspaces.map(({ id }) => Number(id.slice(1))));
    this.panes = saved.panes.map(({ id, tabId, tabLabel, workspaceId, label, cwd, agentSession }) => {
      const place = { id, tabId, tabLabel, workspaceId };
      return { ...place, label, agentSession, formerIds: [], ...this.launch(place, { cwd }) };
    });
    for (const { terminal, agentSession: held } of this.config.resumesAgents ? this.panes : []) {
      if (held) this.terminals.send(terminal, `${RESUME[held.agent]} ${held.value}`, ["enter"], false);
    }
  }

  save() {
    if (!this.keepsSaved) writeJson(this.file, { workspaces: this.workspaces, panes: this.panes });
  }

  /** A process that has exited takes its pane with it, then its tab and an emptied workspace. */
  refresh() {
    const alive = this.terminals.alive();
    const left = this.panes.filter(({ terminal }) => alive.has(terminal));
    if (left.length < this.panes.length) this.keepsSaved = (readSwitches(process.env).protocol ?? PROTOCOL) >= 22;
    this.panes = left;
    for (const pane of this.panes) pane.detected = alive.get(pane.terminal);
    this.dropEmptyWorkspaces();
    // A client is never left with nothing to look at.
    if (this.clients.length > 0 && this.panes.length === 0) this.addPane(this.addWorkspace("~", "/"), null, {});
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
    this.keepsSaved = false;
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
      HERDR_SESSION: this.session.name,
      HERDR_SOCKET_PATH: this.session.socket,
      HERDR_WORKSPACE_ID: place.workspaceId,
      HERDR_TAB_ID: place.tabId,
      HERDR_PANE_ID: place.id,
    };
    const argv = launch.command ?? [process.env.SHELL || "/bin/sh"];
    return { cwd, terminal: this.terminals.open(argv, cwd, env, this.area) };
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
