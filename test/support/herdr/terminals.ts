import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type Command, command, sequence } from "../../../src/hosts/tmux/script.js";
import { kittyFlags, tmuxKey } from "./keys.js";
import { readJson, type Session, type Size, writeJson } from "./places.js";
import { ApiError } from "./wire.js";

const AGENTS = ["claude", "codex"];

/** Real terminals: each is a session of a private tmux server, which ends with this process however that ends. */
export class Terminals {
  // Not under the test's own directory, which may be removed while this runs.
  private readonly dir = mkdtempSync("/tmp/herdr-stand-in-");
  private readonly socket = join(this.dir, "tmux");

  constructor(session: Session) {
    const watchdog = 'cat; tmux -S "$1/tmux" kill-server; rm -rf "$1"';
    spawn("/bin/sh", ["-c", watchdog, "watchdog", this.dir], { detached: true, stdio: ["pipe", "ignore", "ignore"] });
    tmux(this.socket, ["-f", "/dev/null", "start-server", ";", "set-option", "-s", "exit-empty", "off"]);
    this.run(
      command("set-option", "-s", "escape-time", "10"),
      command("set-option", "-g", "status", "off"),
      command("unbind-key", "-a"),
      command("bind-key", "q", "detach-client"),
    );
    writeJson(join(session.dir, "terminals.json"), this.socket);
  }

  open(argv: string[], cwd: string, env: Record<string, string | undefined>, { cols, rows }: Size) {
    const id = `term_${randomBytes(7).toString("hex")}`;
    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const enter = ["/bin/sh", "-c", 'cd "$0" && exec "$@"', cwd];
    const size = ["-x", String(cols), "-y", String(rows)];
    this.run(
      command("new-session", "-d", "-s", id, ...size, "env", "-i", ...variables, ...enter, ...argv),
      // tmux doesn't know the Kitty protocol, so the program's request for it is looked for in its output.
      command("pipe-pane", "-t", `=${id}:`, `exec cat > ${join(this.dir, id)}`),
    );
    return id;
  }

  /** The size lasts until a viewer brings its own. */
  resize(id: string, { cols, rows }: Size) {
    this.runOn(
      id,
      command("resize-window", "-t", `=${id}:`, "-x", String(cols), "-y", String(rows)),
      command("set-option", "-w", "-u", "-t", `=${id}:`, "window-size"),
    );
  }

  /** The terminals whose process still runs, each with the agent that its name gives away. */
  alive() {
    const rows = this.run(command("list-sessions", "-F", "#{session_name} #{pane_pid} #{pane_current_command}"));
    const fields = rows.split("\n").map((row) => row.split(" "));
    return new Map(fields.filter(([id]) => id).map(([id, pid, name]) => [id, detectAgent(pid, name)]));
  }

  /** An invalid key fails the whole call. */
  send(id: string, text: string, keys: string[], bracketed: boolean) {
    const paste = command("paste-buffer", "-d", "-r", ...(bracketed ? ["-p"] : []), "-t", `=${id}:`);
    const output = join(this.dir, id);
    const flags = existsSync(output) ? kittyFlags(readFileSync(output, "latin1")) : 0;
    const presses = keys.map((key) => command("send-keys", "-t", `=${id}:`, ...tmuxKey(key, flags)));
    this.runOn(id, ...(text ? [command("set-buffer", "--", text), paste] : []), ...presses);
  }

  /** One screenful, which ends `scrolled` lines above the last. Empty lines at its end are left out. */
  read(id: string, scrolled: number) {
    const lines = this.runOn(id, command("capture-pane", "-p", "-t", `=${id}:`));
    const range = ["-S", String(-scrolled), "-E", String(lines.split("\n").length - 2 - scrolled)];
    const shown = scrolled ? this.runOn(id, command("capture-pane", "-p", "-t", `=${id}:`, ...range)) : lines;
    return shown.replace(/\n+$/, "\n");
  }

  close(id: string) {
    const closing = ["list-panes", "-t", `=${id}:`, "-F", "#{pane_pid}", ";", "kill-session", "-t", `=${id}`];
    const pid = Number(spawnSync("tmux", ["-S", this.socket, ...closing], { encoding: "utf8" }).stdout);
    // As herdr does, this holds up the whole server for a process that ignores its signals.
    for (const signal of ["SIGHUP", "SIGTERM", "SIGKILL"]) {
      if (!signalGroup(pid, signal)) return;
      for (let waited = 0; waited < 250 && signalGroup(pid, 0); waited += 5) {
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
      }
    }
  }

  private runOn(id: string, ...commands: Command[]) {
    try {
      return this.run(...commands);
    } catch (error) {
      throw this.alive().has(id) ? error : new ApiError("pane_not_found", "the pane has exited");
    }
  }

  private run(...commands: Command[]) {
    return tmux(this.socket, ["source-file", "-"], sequence(commands));
  }
}

/** One viewer at a time. */
export function attach(session: Session, id: string, takeover: boolean) {
  const socket = readJson(join(session.dir, "terminals.json"));
  const viewers = tmux(socket, ["list-clients", "-t", `=${id}`]);
  if (viewers && !takeover) throw new Error(`terminal ${id} already has a client; use --takeover`);
  const { status } = spawnSync("tmux", ["-u", "-S", socket, "attach-session", "-d", "-t", `=${id}`], {
    stdio: "inherit",
  });
  process.exitCode = status ?? 1;
}

function tmux(socket: string, args: string[], input = "") {
  return execFileSync("tmux", ["-u", "-S", socket, ...args], { input, encoding: "utf8", stdio: "pipe" });
}

/** By the foreground process's name, or by that of the script which the launched process runs. */
function detectAgent(pid: string, foreground: string) {
  return [foreground, ...launched(pid).slice(0, 2)]
    .map((word) => basename(word ?? ""))
    .find((name) => AGENTS.includes(name));
}

function launched(pid: string) {
  try {
    if (existsSync("/proc/self")) return readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0");
    return execFileSync("ps", ["-o", "args=", "-p", pid], { encoding: "utf8" }).trim().split(" ");
  } catch {
    return [];
  }
}

function signalGroup(pid: number, signal: string | 0) {
  try {
    return pid > 1 && process.kill(-pid, signal);
  } catch {
    return false;
  }
}
