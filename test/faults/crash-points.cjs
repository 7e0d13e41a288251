// Runs first in each of orcr's programs. While the file ~/crash-rate exists, it kills the process at random just
// before or after each call by which orcr acts on the world, and notes the point's name in ~/crashes.

const fs = require("node:fs");
const childProcess = require("node:child_process");
const { Socket } = require("node:net");
const { basename } = require("node:path");

const program = basename(process.argv[1], ".cjs");
const { HOME } = process.env;
const rate =
  program === "mock" || !fs.existsSync(`${HOME}/crash-rate`) ? 0 : Number(fs.readFileSync(`${HOME}/crash-rate`));
const kill = process.kill.bind(process);
const inputsOfGit = new WeakSet();

/** A landing runs dozens of gits that only read, and an undo or a landing has few steps that change the user's files. */
const ODDS = [
  [/restored file|git (merge|update-ref)$/, 4],
  [/starting git (?!worktree|branch|checkout)/, 0.1],
];

function maybeCrash(point, odds = ODDS.find(([pattern]) => pattern.test(point))?.[1] ?? 1, lastAct = () => {}) {
  if (Math.random() >= rate * odds) return;
  fs.appendFileSync(`${HOME}/crashes`, `${program}: ${point}\n`);
  lastAct();
  kill(process.pid, "SIGKILL");
}

function surround(owner, method, nameOf) {
  const original = owner[method];
  owner[method] = function (...args) {
    const name = nameOf.apply(this, args.map(String));
    if (name) maybeCrash(`before ${name}`);
    const result = original.apply(this, args);
    if (/^starting git /.test(name)) inputsOfGit.add(result.stdin ?? result);
    if (name === "starting git merge") maybeCrash("git merge, which dies too", 20, () => cutShort(result));
    if (name) maybeCrash(`after ${name}`);
    return result;
  };
}

/** A fast-forward takes a few milliseconds. */
function cutShort(child) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Math.random() * 10);
  child.kill("SIGKILL");
}

function starting(path, args) {
  const command = path === "git" ? ` ${/(?:^|,)([a-z][a-z-]*)(?:,|$)/.exec(args)?.[1]}` : "";
  return `starting ${basename(path)}${command}`;
}

const fileKind = (path) => /\/\.orcr\/(env|locks|data)\//.exec(path)?.[1];

// The bell is the first effect of every commit.
surround(fs, "utimesSync", () => "ringing the bell");
surround(fs, "renameSync", (_from, to) => fileKind(to) && `writing a file in ${fileKind(to)}`);
surround(fs, "renameSync", (from) => from.endsWith(".orcr-restoring") && "renaming a restored file");
surround(fs, "renameSync", (from) => from.endsWith("orcr-index") && "replacing a worktree's index");
surround(fs, "unlinkSync", (path) => /^\/proc\/self\/fd\/|\/desks\//.test(path) && "deleting a restored file");
surround(fs, "rmSync", (path) => fileKind(path) && `deleting a file in ${fileKind(path)}`);
surround(fs, "writeSync", (fd) => fd === "1" && "printing");
surround(
  childProcess,
  "spawnSync",
  (_program, args) => `detaching ${args.includes("orcr-alarm") ? "the alarm" : "a process"}`,
);
surround(childProcess, "spawn", starting);
surround(childProcess, "execFile", starting);
surround(Socket.prototype, "write", function () {
  return !inputsOfGit.has(this) && "writing to a process";
});
surround(process, "kill", () => "signalling");
