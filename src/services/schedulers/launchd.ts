import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../os/executable.js";
import { writePrivateFile } from "../../os/files.js";
import { type Job, runCommand, type Scheduler, tryCommand } from "./scheduler.js";

export const launchd: Scheduler = {
  isAvailable: async ({ env }) => findProgram(["launchctl"], env) !== null,
  entries: (job) => [{ path: plistFile(job), content: plistOf(job) }],
  isInstalled: async (job) => existsSync(plistFile(job)),
  async install(job) {
    // launchd refuses to load a job that it has.
    await launchd.uninstall(job);
    writePrivateFile(plistFile(job), plistOf(job), 0o644);
    try {
      await runCommand(job, ["launchctl", "bootstrap", domain(), plistFile(job)]);
    } catch (thrown) {
      rmSync(plistFile(job));
      throw thrown;
    }
  },
  async uninstall(job) {
    await tryCommand(job, ["launchctl", "bootout", `${domain()}/${job.name}`]);
    rmSync(plistFile(job), { force: true });
  },
};

/** `AbandonProcessGroup` lets the runs that a tick starts outlive it. */
function plistOf({ name, argv, orcrHome }: Job): string {
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${xmlString(name)}
  <key>ProgramArguments</key><array>${argv.map(xmlString).join("")}</array>
  <key>EnvironmentVariables</key><dict><key>ORCR_HOME</key>${xmlString(orcrHome)}</dict>
  <key>StartInterval</key><integer>60</integer>
  <key>RunAtLoad</key><true/>
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`;
}

function plistFile({ userHome, name }: Job): string {
  return join(userHome, "Library", "LaunchAgents", `${name}.plist`);
}

function domain(): string {
  return `gui/${process.getuid?.()}`;
}

function xmlString(text: string): string {
  return `<string>${text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)}</string>`;
}
