import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  lchownSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { readProcessTable } from "../../src/os/processes/table.js";
import { startModelServer } from "./model/server.js";
import { claudeRig } from "./rigs/claude.js";
import { codexRig } from "./rigs/codex.js";
import { copilotRig } from "./rigs/copilot.js";
import { geminiRig } from "./rigs/gemini.js";
import { opencode2Rig, opencodeRig } from "./rigs/opencode.js";
import { qwenRig } from "./rigs/qwen.js";
import { scratchFolder, USER } from "./stage.js";

export const RIGS = [claudeRig, codexRig, geminiRig, opencodeRig, opencode2Rig, copilotRig, qwenRig];

export interface MachineOptions {
  /** What is installed besides orcr: real agent CLIs, which talk to the scripted model, and test programs. */
  programs?: string[];
  config?: object;
  env?: Record<string, string>;
}

export interface SpawnOptions {
  /** Over the machine's own. Undefined removes a variable. */
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** Without it, stdin is a pipe that never closes. */
  input?: string | Buffer;
  /** Runs it as whoever runs the tests, which may be root. */
  privileged?: boolean;
}

export type Machine = Awaited<ReturnType<typeof createMachine>>;

/** A throwaway HOME with an environment built from nothing. Relative paths are within `cwd`. */
export async function createMachine(stage: string, { programs = [], config, env: extra }: MachineOptions = {}) {
  const home = scratchFolder();
  const [cwd, orcrHome] = [join(home, "work"), join(home, ".orcr")];
  const own = (path: string) => USER.uid && lchownSync(path, USER.uid, USER.gid);
  own(home);

  function mkdir(path: string): string {
    const folder = resolve(cwd, path);
    if (existsSync(folder)) return folder;
    mkdir(dirname(folder));
    mkdirSync(folder);
    own(folder);
    return folder;
  }

  function write(path: string, content: string | Buffer, mode = 0o644) {
    const file = resolve(cwd, path);
    mkdir(dirname(file));
    writeFileSync(file, content, { mode });
    own(file);
    return file;
  }

  const configure = (settings: object) => write(join(orcrHome, "config.json"), JSON.stringify(settings));
  const rigs = RIGS.filter(({ provider }) => programs.includes(provider));
  const model = await startModelServer(rigs.map(({ dialect }) => dialect));
  const bin = mkdir("../bin");
  mkdir(cwd);
  for (const name of programs) symlinkSync(join(stage, "programs", name), join(bin, name));
  for (const [file, content] of rigs.flatMap((rig) => Object.entries(rig.files(model.url))))
    write(join(home, file), content);
  if (config) configure(config);
  const env: Record<string, string> = {
    HOME: home,
    TMPDIR: mkdir("../tmp"),
    PATH: `${bin}:${join(stage, "system")}`,
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    TERM: "xterm-256color",
    ORCR_ALLOW_MOCK_PROVIDER: "1",
    ...Object.assign({}, ...rigs.map((rig) => rig.env(model.url))),
    ...extra,
  };

  function run([program, ...args]: string[], options: SpawnOptions = {}) {
    const child = spawn(program, args, {
      ...(options.privileged ? {} : USER),
      cwd: resolve(cwd, options.cwd ?? "."),
      env: { ...env, ...options.env },
    });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
      });
    }
    child.stdin.on("error", () => {});
    if (options.input !== undefined) child.stdin.end(options.input);
    const done = once(child, "close").then(([code, signal]) => ({ ...output, code, signal }));
    return { child, output, done };
  }

  /** Every process that was started on this machine and still lives. `role` is set for orcr's own. */
  function processes() {
    return readProcessTable()
      .filter(({ environment }) => environment.includes(`HOME=${home}`))
      .map(({ pid, environment }) => {
        const variable = (name: string) =>
          environment.find((one) => one.startsWith(`${name}=`))?.slice(name.length + 1);
        const command = commandOf(pid);
        // The alarm drops its role as it becomes a tick, which it may do at any moment of a test.
        const role = variable("ORCR_ROLE") ?? (command.endsWith("orcr.cjs tick") ? "alarm:spent" : undefined);
        return { pid, role, agent: variable("ORCR_PATH"), command };
      });
  }

  return {
    stage,
    home,
    cwd,
    orcrHome,
    bin,
    env,
    model,
    mkdir,
    write,
    configure,
    run,
    processes,
    read: (path: string) => readFileSync(resolve(cwd, path), "utf8"),
    names: (folder = ".") => readdirSync(resolve(cwd, folder)).sort(),
    exists: (path: string) => existsSync(resolve(cwd, path)),
    sh: (script: string, options?: SpawnOptions) => run(["/bin/bash", "-c", script], options).done,
    destroy() {
      for (const { pid } of processes()) kill(pid);
      model.close();
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** False if it was gone already. */
export function kill(pid: number, signal: NodeJS.Signals = "SIGKILL") {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** Kills all of a machine's processes, and none gets to see another die. */
export function cutPower({ processes }: Pick<Machine, "processes">) {
  const stopped = new Set<number>();
  const moving = () => processes().filter(({ pid }) => !stopped.has(pid));
  for (let found = moving(); found.length > 0; found = moving())
    for (const { pid } of found) if (stopped.add(pid)) kill(pid, "SIGSTOP");
  for (const pid of stopped) kill(pid);
}

function commandOf(pid: number) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim();
  } catch {
    return "";
  }
}
