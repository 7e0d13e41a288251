import { basename } from "node:path";
import type { Environment } from "../environment.js";
import { makePrivateDirectory } from "../files.js";
import type { Home } from "../home.js";
import { commandsOf, type ProcessEntry, variableOf } from "./table.js";

// Whoever first runs tmux starts the account's server, and every window that anyone opens there later inherits that
// one's environment. So an agent gets a server of its own, and one that others may be using is never stopped.

/** macOS allows a socket's path 103 bytes, and tmux adds /tmux-UID/default. */
const MAX_FOLDER_BYTES = 103 - "/tmux-65534/default".length;
/** A server has the arguments of the client that started it. This finds `-S` among tmux's own options. */
const NAMES_SOCKET = /^\S+( -\w*[cfLT] \S+| -\S+)*? -[2CDlNuv]*S/;

/** The variable that gives an agent its own tmux server. Empty if ORCR_HOME is too long a path for a socket. */
export function ownTmux(home: Home, agentId: string): Environment {
  const folder = home.tmuxDir(agentId);
  return Buffer.byteLength(folder) > MAX_FOLDER_BYTES ? {} : { TMUX_TMPDIR: makePrivateDirectory(folder) };
}

/** A test for the tmux servers among `members` that are not an agent's own, and for what runs in their windows. */
export function inSharedTmux(members: ProcessEntry[]): (entry: ProcessEntry) => boolean {
  const pids = new Set(members.map(({ pid }) => pid));
  const isServer = ({ name, pid, parent, session }: ProcessEntry): boolean =>
    /^tmux(: server)?$/.test(name) && pid === session && !pids.has(parent);
  const isOwn = (server: ProcessEntry): boolean => {
    const folder = variableOf(server, "TMUX_TMPDIR") ?? "";
    // `-S` or TMUX may put the socket elsewhere. tmux resolves the links in a path, so only the folder's name is compared.
    const namesOther = (entry: ProcessEntry): boolean =>
      variableOf(entry, "TMUX")?.includes(`/${basename(folder)}/`) === false;
    const isElsewhere =
      commandsOf([server.pid]).some(({ command }) => NAMES_SOCKET.test(command)) ||
      members.some((entry) => (entry === server || serverOf(entry) === server.pid) && namesOther(entry));
    return folder.startsWith(`${variableOf(server, "ORCR_HOME") ?? ""}/tmux/`) && !isElsewhere;
  };
  const servers = members.filter((entry) => isServer(entry) && !isOwn(entry)).map(({ pid }) => pid);
  return (entry) => [entry.pid, serverOf(entry)].some((pid) => servers.includes(pid));
}

/** In a window, TMUX is the socket, the server's pid and the session's number. */
function serverOf(entry: ProcessEntry): number {
  return Number(variableOf(entry, "TMUX")?.split(",").at(-2));
}
