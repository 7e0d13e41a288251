import { findProgram } from "../../os/executable.js";
import { commandFailed, type Job, runCommand, type Scheduler, tryCommand } from "./scheduler.js";

const LIST = ["crontab", "-l"];

export const cron: Scheduler = {
  isAvailable: async ({ env }) => findProgram(["crontab"], env) !== null,
  entries: (job) => [{ path: null, content: lineOf(job) }],
  isInstalled: async (job) =>
    (await tryCommand(job, LIST)).stdout
      .split("\n")
      .some((line) => isOwn(job, line) && !line.trimStart().startsWith("#")),
  install: async (job) =>
    runCommand(job, ["crontab", "-"], (await othersLines(job)) + Buffer.from(lineOf(job)).toString("latin1")),
  uninstall: async (job) => runCommand(job, ["crontab", "-"], await othersLines(job)),
};

function lineOf({ name, argv, orcrHome }: Job): string {
  return `* * * * * ORCR_HOME=${[orcrHome, ...argv].map(quote).join(" ")} >/dev/null 2>&1 # ${name}\n`;
}

/** A crontab is replaced whole, so one that can't be read must not be taken for an empty one. */
async function othersLines(job: Job): Promise<string> {
  const reply = await tryCommand(job, LIST);
  if (!reply.ok && !/no crontab|no such file/i.test(reply.stderr)) throw commandFailed(LIST, reply);
  const lines = reply.stdout === "" ? [] : reply.stdout.replace(/\n$/, "").split("\n");
  return lines.flatMap((line) => (isOwn(job, line) ? [] : `${line}\n`)).join("");
}

function isOwn({ name }: Job, line: string): boolean {
  return line.trimEnd().endsWith(` # ${name}`);
}

/** To cron a bare % is a new line. Outside the quotes its escape is right whether or not cron takes it away. */
function quote(word: string): string {
  return `'${word.replace(/['%]/g, "'\\$&'")}'`;
}
