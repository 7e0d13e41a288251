import { join } from "node:path";
import { messageOf, OrcrError, systemCode } from "../../contract/errors.js";
import { SCHEDULERS, type SchedulerName, type SchedulerReport } from "../../contract/loop.js";
import { type Environment, userHome } from "../../os/environment.js";
import { sha256 } from "../../os/hash.js";
import { Home } from "../../os/home.js";
import { installShim, shimOf } from "../../os/processes/shim.js";
import { cron } from "./cron.js";
import { launchd } from "./launchd.js";
import type { Job, Scheduler } from "./scheduler.js";
import { systemd } from "./systemd.js";

const BY_NAME: Record<SchedulerName, Scheduler> = { launchd, systemd, cron };

/** The scheduler that runs `orcr tick` for this environment's ORCR_HOME, if one does. */
export async function installedScheduler(env: Environment): Promise<SchedulerName | null> {
  return (await schedulersThat("isInstalled", jobFor(env)))[0] ?? null;
}

export async function manageScheduler(
  { env, warn }: { env: Environment; warn(message: string): void },
  action: "install" | "uninstall" | "print",
  chosen: SchedulerName | undefined,
): Promise<SchedulerReport> {
  const job = jobFor(env);
  if (/[\r\n]/.test(job.orcrHome)) {
    throw new OrcrError("invalid_input", "A scheduler can't take a path that has a line break.", {
      hint: "Move ORCR_HOME to another directory.",
    });
  }
  const installed = await schedulersThat("isInstalled", job);
  const name = chosen ?? installed[0] ?? (action === "uninstall" ? null : await choose(job, action));
  if (name === null) return { scheduler: null, installed: false, entries: [] };
  try {
    // An entry that is only printed may be installed by hand.
    if (action !== "uninstall") installShim(new Home(env), env, { anew: true });
    if (action === "install") await BY_NAME[name].install(job, warn);
    const isUnwanted = (one: SchedulerName): boolean =>
      action === "install" ? one !== name : action === "uninstall" && one === (chosen ?? one);
    for (const one of installed.filter(isUnwanted)) await BY_NAME[one].uninstall(job);
  } catch (thrown) {
    if (systemCode(thrown) === undefined) throw thrown;
    throw new OrcrError("host_unavailable", `Can't ${action} the ${name} job: ${messageOf(thrown)}`, {
      hint: "Make that directory writable, or pick another --scheduler.",
      retryable: false,
    });
  }
  return { scheduler: name, installed: await BY_NAME[name].isInstalled(job), entries: BY_NAME[name].entries(job) };
}

/** A crontab line can be printed anywhere, and is the easiest to carry to another scheduler. */
async function choose(job: Job, action: "install" | "print"): Promise<SchedulerName> {
  const [name] = await schedulersThat("isAvailable", job);
  if (name || action === "print") return name ?? "cron";
  throw new OrcrError("host_unavailable", "This machine has no systemd user session, launchd or crontab.", {
    hint: "Install cron, or have whatever starts this machine's services run `orcr tick` once at boot.",
    retryable: false,
  });
}

async function schedulersThat(test: "isAvailable" | "isInstalled", job: Job): Promise<SchedulerName[]> {
  const passed = await Promise.all(SCHEDULERS.map((name) => BY_NAME[name][test](job)));
  return SCHEDULERS.filter((_, at) => passed[at]);
}

/** Each ORCR_HOME has a job of its own. */
function jobFor(env: Environment): Job {
  const home = userHome(env);
  const orcrHome = new Home(env);
  const { root } = orcrHome;
  const suffix = root === join(home, ".orcr") ? "" : `-${sha256(root).slice(0, 8)}`;
  return {
    name: `orcr-tick${suffix}`,
    argv: ["/bin/sh", shimOf(orcrHome), "tick"],
    orcrHome: root,
    userHome: home,
    env,
  };
}
