// Runs first in each of orcr's programs, and answers its calls of /bin/ps as macOS would, from /proc.
const children = require("node:child_process");
const { readdirSync, readFileSync, readlinkSync } = require("node:fs");

/** macOS hides the environment of its own programs. Those that it lacks would come from Homebrew. */
const APPLE = /^\/(usr\/)?s?bin\/(?!tmux|node|jq|bwrap|socat|python)/;
const FIELDS = "pid=,ppid=,pgid=,state=,lstart=,command=";
const BOOT_MS = Date.UTC(2027, 0, 1);

function orElse(read, fallback) {
  try {
    return read();
  } catch {
    return fallback;
  }
}

function row(pid, { fields, withEnvironment }) {
  const words = (file) => orElse(() => readFileSync(`/proc/${pid}/${file}`, "utf8").split("\0").slice(0, -1), []);
  const stat = orElse(() => readFileSync(`/proc/${pid}/stat`, "utf8"), null);
  if (stat === null) return [];
  const [state, parent, group, session, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const isShown = withEnvironment && !APPLE.test(orElse(() => readlinkSync(`/proc/${pid}/exe`), "/bin/unknown"));
  const line = [...words("cmdline"), ...(isShown ? words("environ") : [])].join(" ").replaceAll("\n", "\\012");
  const command = line || (state === "Z" ? "<defunct>" : stat.slice(stat.indexOf("("), stat.lastIndexOf(")") + 1));
  if (fields === "command=") return command;
  const [weekday, day, month, year, time] = new Date(BOOT_MS + rest[15] * 10).toUTCString().split(/,? /);
  const started = [weekday, month, day.replace(/^0/, " "), time, year].join(" ");
  return [pid, parent, group, state + (session === pid ? "s" : ""), started, command].join(" ");
}

const { spawnSync } = children;
children.spawnSync = (program, args, options) => {
  if (program !== "/bin/ps") return spawnSync(program, args, options);
  const fields = args[args.indexOf("-o") + 1];
  if (![FIELDS, "command="].includes(fields)) throw new Error(`This ps has no ${fields}`);
  const all = () => readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  const pids = args.includes("-A") ? all() : [args[args.indexOf("-p") + 1]];
  const rows = pids.flatMap((pid) => row(pid, { fields, withEnvironment: args.includes("-Eww") }));
  return { status: rows.length > 0 ? 0 : 1, stdout: rows.map((line) => `${line}\n`).join(""), stderr: "" };
};
