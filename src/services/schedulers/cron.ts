import { locate } from "../../os/executable.js";
import { ask, demand, type Job, refusal, type Scheduler } from "./scheduler.js";

const LIST = ["crontab", "-l"];

export const cron: Scheduler = {
  isAvailable: ({ env }) => locate(["crontab"], env) !== null,
  entries: (job) => [{ path: null, content: lineOf(job) }],
  isInstalled: (job) =>
    ask(job, LIST)
      .stdout.split("\n")
      .some((line) => isOwn(job, line) && !line.trimStart().startsWith("#")),
  install: (job) => demand(job, ["crontab", "-"], othersLines(job) + Buffer.from(lineOf(job)).toString("latin1")),
  uninstall: (job) => demand(job, ["crontab", "-"], othersLines(job)),
};

function lineOf({ name, argv, orcrHome }: Job): string {
  return `* * * * * ORCR_HOME=${[orcrHome, ...argv].map(quote).join(" ")} >/dev/null 2>&1 # ${name}\n`;
}

/** A crontab is replaced whole, so one that can't be read must not be taken for an empty one. */
function othersLines(job: Job): string {
  const reply = ask(job, LIST);
  if (!reply.ok && !/no crontab|no such file/i.test(reply.stderr)) throw refusal(LIST, reply);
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
