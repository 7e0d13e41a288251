import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writePrivateFile } from "../../os/files.js";
import { type Job, runCommand, type Scheduler, tryCommand } from "./scheduler.js";

const SYSTEMCTL = ["systemctl", "--user"];

export const systemd: Scheduler = {
  isAvailable: async (job) => (await tryCommand(job, [...SYSTEMCTL, "show-environment"])).ok,
  entries: unitsOf,
  isInstalled: async (job) => existsSync(unitFile(job, "timer")),
  async install(job, warn) {
    for (const { path, content } of unitsOf(job)) writePrivateFile(path, content, 0o644);
    try {
      await runCommand(job, [...SYSTEMCTL, "daemon-reload"]);
      await runCommand(job, [...SYSTEMCTL, "enable", "--now", `${job.name}.timer`]);
    } catch (thrown) {
      removeUnits(job);
      throw thrown;
    }
    if (!existsSync(`/var/lib/systemd/linger/${job.env.USER ?? job.env.LOGNAME}`))
      warn("systemd runs a user's timers only while they are logged in. To have it always: loginctl enable-linger");
  },
  async uninstall(job) {
    // Where systemd can't be reached, a timer whose files are gone starts nothing either.
    await tryCommand(job, [...SYSTEMCTL, "disable", "--now", `${job.name}.timer`]);
    removeUnits(job);
    await tryCommand(job, [...SYSTEMCTL, "daemon-reload"]);
  },
};

function unitsOf(job: Job): { path: string; content: string }[] {
  const [program = "", ...args] = job.argv;
  const service = `[Unit]
Description=Start the orcr loops that are due

[Service]
Type=oneshot
Environment=${quote(`ORCR_HOME=${job.orcrHome}`)}
ExecStart=${[program, ...args.map((arg) => arg.replaceAll("$", "$$$$"))].map(quote).join(" ")}
StandardOutput=null
# The runs that a tick starts must outlive it.
KillMode=process
`;
  const timer = `[Unit]
Description=Run orcr tick each minute

[Timer]
OnCalendar=minutely
AccuracySec=1s

[Install]
WantedBy=timers.target
`;
  return [
    { path: unitFile(job, "service"), content: service },
    { path: unitFile(job, "timer"), content: timer },
  ];
}

function removeUnits(job: Job): void {
  for (const { path } of unitsOf(job)) rmSync(path, { force: true });
}

function unitFile({ env, userHome, name }: Job, type: string): string {
  return join(env.XDG_CONFIG_HOME || join(userHome, ".config"), "systemd", "user", `${name}.${type}`);
}

function quote(word: string): string {
  return `"${word.replace(/["\\]/g, "\\$&").replaceAll("%", "%%")}"`;
}
