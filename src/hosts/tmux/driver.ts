import { randomUUID } from "node:crypto";
import { type DriverOptions, type Pane, type PaneDriver, PaneGone, type PaneRef, pastable } from "../shared/driver.js";
import { paneCommand, viewerEnvironment } from "../shared/program.js";
import { branch, type Command, command, keyName } from "./script.js";
import { TmuxServer } from "./server.js";

/** Starts the name of a session that shows one pane to one viewer. No workspace's name has a slash. */
const VIEW_PREFIX = "view/";
const LABEL_OPTION = "@orcr_label";

/** Identifies a pane's process. Its id alone doesn't: a new server counts from 0 again, and a respawn keeps the id. */
const TERMINAL_FORMAT = "#{pane_id}-#{pane_pid}-#{start_time}";
const PANE_FORMAT = [TERMINAL_FORMAT, "#{session_name}", `#{${LABEL_OPTION}}`].join("\t");
const PANE_LINE = /(%\d+-[-\d]+)\t([^\t\n]*)\t([^\t\n]*)/g;

function paneIdOf(terminal: string): string {
  return terminal.replace(/-.*/s, "");
}

/** Reads lines of `PANE_FORMAT`, and skips what a wrapper of tmux has printed around them. */
function parsePanes(printed: string): Pane[] {
  return [...printed.matchAll(PANE_LINE)].flatMap(([, terminal = "", workspace = "", label]) =>
    workspace.startsWith(VIEW_PREFIX) ? [] : { id: paneIdOf(terminal), terminal, workspace, label: label || null },
  );
}

/** A format that expands to the commands which close each view that nobody is attached to. */
const CLOSE_UNUSED_VIEWS = `#{S:#{?#{m:${VIEW_PREFIX}* 0,#{session_name} #{session_attached}},kill-session -t =#{session_name} ; ,}}`;

const SETTINGS = [
  command("set-option", "-g", "default-size", "120x40"),
  // By default tmux delays a person's Esc for half a second.
  command("set-option", "-s", "escape-time", "10"),
  command("set-option", "-s", "focus-events", "on"),
  // Not `destroy-unattached`: with that tmux 3.3 crashes if it is asked about its panes while a viewer is leaving.
  command("set-hook", "-g", "client-detached", command("run-shell", "-C", CLOSE_UNUSED_VIEWS)),
];

/** Every pane. Unlike `list-panes -a` it doesn't fail on a server that has none yet. */
const LIST = command("list-sessions", "-F", `#{W:#{P:${PANE_FORMAT}\n}}`);
/** Printed before the output of the commands for a pane that is there. */
const FOUND = "orcr-found";
/** Keeps a new session open until a window has been put in it. */
const PLACEHOLDER = ["cat", "-"];

/** A workspace is a tmux session and a tab is a window. Targets are ids or `=name`, since a bare name is a prefix. */
export function tmuxDriver(options: DriverOptions): PaneDriver {
  const server = new TmuxServer(options);
  const list = async (): Promise<Pane[]> => parsePanes((await server.run([LIST])) ?? "");
  const onPane = async (pane: PaneRef, commands: Command[]): Promise<string> => {
    const printed = await server.run([ifAlive(pane, [command("display-message", "-p", FOUND), ...commands])]);
    if (!printed?.includes(FOUND)) throw new PaneGone(pane);
    return printed.slice(printed.indexOf(FOUND) + `${FOUND}\n`.length);
  };

  return {
    list,
    read: (pane) => onPane(pane, [command("capture-pane", "-p", "-t", paneIdOf(pane.terminal))]),
    stop: async () => void (await server.run([command("kill-server")])),

    async describe({ refresh } = { refresh: true }) {
      const [version, panes] = await Promise.all([server.version(refresh), list()]);
      return { version, running: panes.length > 0 };
    },

    async create(request) {
      const { workspace, label } = request;
      const newest = `=${workspace}:{end}`;
      const window = ["-d", "-n", tabName(label), "--", ...paneCommand(request)];
      const printed = await server.startAndRun([
        ...SETTINGS,
        branch(
          exists(workspace),
          [command("new-window", "-a", "-t", newest, ...window)],
          [command("new-session", "-s", workspace, ...window)],
        ),
        command("set-option", "-p", "-t", newest, "--", LABEL_OPTION, label),
        command("display-message", "-p", "-t", newest, PANE_FORMAT),
      ]);
      return parsePanes(printed)[0] ?? null;
    },

    async move(ref, workspace) {
      const pane = locate(ref, await list());
      if (pane.workspace === workspace) return pane;
      const [source, target] = [`=${pane.workspace}:.${pane.id}`, `=${workspace}:`];
      const moving = command("break-pane", "-d", "-s", source, "-t", target, "-n", tabName(pane.label ?? pane.id));
      const opening = command("new-session", "-d", "-s", workspace, ...PLACEHOLDER);
      const tidying = command("kill-window", "-t", `${target}{start}`);
      const printed = await onPane(pane, [branch(exists(workspace), [moving], [opening, moving, tidying]), LIST]);
      return locate(pane, parsePanes(printed));
    },

    async close(pane) {
      await server.run([ifAlive(pane, [command("kill-pane", "-t", paneIdOf(pane.terminal))])]);
    },

    async type(pane, { text = "", keys = [] }) {
      const id = paneIdOf(pane.terminal);
      const [buffer, content] = [randomUUID(), pastable(text)];
      const pasting = [
        command("set-buffer", "-b", buffer, "--", content),
        command("paste-buffer", "-d", "-p", "-r", "-b", buffer, "-t", id),
      ];
      await onPane(pane, [
        // In copy mode keys would go to tmux, and a paste would lose its brackets.
        command("copy-mode", "-q", "-t", id),
        ...(content ? pasting : []),
        ...keys.map((key) => command("send-keys", "-t", id, "--", keyName(key))),
      ]);
    },

    /**
     * The viewer gets a session with only this window. In the workspace's session it would switch the other
     * viewers' window, and when the pane closed it would be typing to the next agent.
     */
    async attachCommand(pane, { takeover }) {
      const id = paneIdOf(pane.terminal);
      const viewers = await onPane(pane, [command("list-clients", "-F", `#{P:#{pane_id} }#{client_name}`)]);
      const watching = viewers.split("\n").filter((line) => line.split(" ").includes(id));
      const view = `${VIEW_PREFIX}${randomUUID().slice(0, 8)}`;
      const steps = [
        ["new-session", "-s", view, ...PLACEHOLDER],
        ["set-option", "status-left", ""],
        ["set-option", "status-right", "ctrl+b d detaches"],
        ["link-window", "-k", "-s", id, "-t", `=${view}:{start}`],
        ...(takeover ? watching : []).map((line) => ["detach-client", "-t", line.replace(/.* /, "")]),
      ];
      const chain = steps.flatMap((step) => [";", ...step]);
      return {
        argv: [options.program, ...server.flags, "-N", "has-session", "-t", id, ...chain],
        env: viewerEnvironment(options.env),
      };
    },
  };
}

function ifAlive({ terminal }: PaneRef, commands: Command[]): Command {
  return branch(`#{==:${TERMINAL_FORMAT},${terminal}}`, commands, [], paneIdOf(terminal));
}

function exists(workspace: string): string {
  return `#{N/s:${workspace}}`;
}

/** tmux reads a window's name as a format. */
function tabName(label: string): string {
  return label.replaceAll("#", "_");
}

function locate(ref: PaneRef, panes: Pane[]): Pane {
  const pane = panes.find(({ terminal }) => terminal === ref.terminal);
  if (!pane) throw new PaneGone(ref);
  return pane;
}
