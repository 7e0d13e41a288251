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

function maybeCrash(point) {
  if (Math.random() >= rate) return;
  fs.appendFileSync(`${HOME}/crashes`, `${program}: ${point}\n`);
  kill(process.pid, "SIGKILL");
}

function surround(owner, method, nameOf) {
  const original = owner[method];
  owner[method] = function (...args) {
    const name = nameOf(...args.map(String));
    if (name) maybeCrash(`before ${name}`);
    const result = original.apply(this, args);
    if (name) maybeCrash(`after ${name}`);
    return result;
  };
}

const fileKind = (path) => /\/\.orcr\/(env|locks|data)\//.exec(path)?.[1];

// The bell is the first effect of every commit.
surround(fs, "utimesSync", () => "ringing the bell");
surround(fs, "renameSync", (_from, to) => fileKind(to) && `writing a file in ${fileKind(to)}`);
surround(fs, "rmSync", (path) => fileKind(path) && `deleting a file in ${fileKind(path)}`);
surround(fs, "writeSync", (fd) => fd === "1" && "printing");
surround(
  childProcess,
  "spawnSync",
  (_program, args) => `detaching ${args.includes("orcr-alarm") ? "the alarm" : "a process"}`,
);
surround(childProcess, "spawn", (path) => `starting ${basename(path)}`);
surround(Socket.prototype, "write", () => "writing to a process");
surround(process, "kill", () => "signalling");
