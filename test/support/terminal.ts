import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Machine } from "./machine.js";

export const PROMPT = "ready>";
const SHELLS = { bash: "bash --norc --noprofile", zsh: "zsh -f" };

export type Terminal = Awaited<ReturnType<typeof openTerminal>>;

let opened = 0;

/** A real terminal with a shell in it: a tmux server of its own, inside the machine's HOME. */
export async function openTerminal(
  machine: Pick<Machine, "home" | "run">,
  { width = 100, height = 24, shell = "bash" as keyof typeof SHELLS } = {},
) {
  const socket = join(machine.home, `terminal-${++opened}`);

  async function tmux(...args: string[]) {
    const { code, stdout, stderr } = await machine.run(["tmux", "-u", "-f", "/dev/null", "-S", socket, ...args]).done;
    if (code !== 0) throw new Error(`tmux ${args.join(" ")}: ${stderr}`);
    return stdout;
  }

  const start = `exec env -u TMUX -u TMUX_PANE PS1='${PROMPT} ' ${SHELLS[shell]}`;
  await tmux("new-session", "-d", "-x", `${width}`, "-y", `${height}`, start, ";", "set", "status", "off");
  const keys = (...names: string[]) => tmux("send-keys", ...names);
  // As bytes, since tmux would read a final ";" as the end of its own command.
  const type = (text: string) => keys("-H", ...[...Buffer.from(text)].map((byte) => byte.toString(16)));
  const resize = (columns: number, rows: number) => tmux("resize-window", "-x", `${columns}`, "-y", `${rows}`);
  await resize(width, height);

  return {
    tmux,
    /** By tmux's names, such as `Enter`, `C-c` or `j`. */
    keys,
    type,
    resize,
    enter: (line: string) => type(`${line}\r`),
    paste: (text: string) => tmux("set-buffer", "--", text, ";", "paste-buffer", "-p"),
    screen: async () => (await tmux("capture-pane", "-p")).trimEnd(),
    /** With the escape codes of its colours. */
    styled: () => tmux("capture-pane", "-p", "-e"),
    /** Expands one of tmux's formats, such as `#{alternate_on}`. */
    state: async (format: string) => (await tmux("display", "-p", format)).trim(),
    close: () => tmux("kill-server"),
  };
}

/** For scripts, which have no `expect.poll`. */
export async function untilShown(terminal: Terminal, text: string) {
  for (const deadline = Date.now() + 60_000; !(await terminal.screen()).includes(text); await sleep(50)) {
    if (Date.now() > deadline) throw new Error(`"${text}" was never shown:\n${await terminal.screen()}`);
  }
}
