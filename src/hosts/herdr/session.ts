import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import { writePrivateFile } from "../../os/files.js";
import { readJsonFile } from "../../os/json.js";
import { signal } from "../../os/process-family.js";
import { findProcess, readProcessTable } from "../../os/process-table.js";
import { detach, minimalEnvironment } from "../../os/programs.js";
import { withResourceLock } from "../../os/resource-lock.js";
import { activeNow, backOff } from "../../os/time.js";
import { CALL_DEADLINE_MS, type DriverOptions } from "../shared/driver.js";
import { herdrArguments, locationVariables } from "./cli.js";
import { Client, ignoring, request } from "./client.js";

const ROLE = "herdr";
const SESSION_NAME = /^(?!(default|\.|\.\.)$)[\w.-]{1,64}$/;

/** The herdr session that orcr owns: where it is, and its start and end. */
export class OwnedSession {
  /** Records the HOME that the session was started in, so that a caller with another environment finds its socket. */
  private readonly locationFile: string;
  private readonly deadlineMs: number;
  private cachedClient: Client | null = null;

  constructor(private readonly caller: DriverOptions) {
    if (!SESSION_NAME.test(caller.session)) {
      throw new OrcrError("config_invalid", `orcr can't own a herdr session named "${caller.session}".`, {
        hint: "Set herdr.session to at most 64 letters, digits, dots, dashes or underscores, other than `default`.",
      });
    }
    this.locationFile = join(caller.stateDir, `herdr-${caller.session}.json`);
    this.deadlineMs = caller.deadlineMs ?? CALL_DEADLINE_MS;
  }

  /** The caller's options, with the environment in which herdr finds this session. */
  get options(): DriverOptions {
    const saved = readJsonFile(this.locationFile);
    const location = z.record(z.string()).safeParse(saved).data ?? locationVariables(this.caller.env);
    const { XDG_CONFIG_HOME: _, ...env } = this.caller.env;
    return { ...this.caller, env: { ...env, ...location } };
  }

  get client(): Client {
    const { env, session } = this.options;
    const config = env.XDG_CONFIG_HOME || join(env.HOME ?? userInfo().homedir, ".config");
    const socketPath = join(config, "herdr", "sessions", session, "herdr.sock");
    if (this.cachedClient?.endpoint.socketPath !== socketPath) {
      this.cachedClient = new Client({ session, socketPath, deadlineMs: this.deadlineMs });
    }
    return this.cachedClient;
  }

  async isRunning(): Promise<boolean> {
    return Boolean(await request(this.client.endpoint, "handshake", {}).catch(ignoring("not_running")));
  }

  async ensureRunning(): Promise<void> {
    if (existsSync(this.locationFile) && (await this.isReady())) return;
    await this.exclusively(async () => {
      if (!(await this.isRunning()) || !existsSync(this.locationFile)) {
        writePrivateFile(this.locationFile, JSON.stringify(locationVariables(this.caller.env)));
      }
      if (await this.isRunning()) await this.until("come up", () => this.isReady());
      else await this.start();
    });
  }

  async stop(): Promise<void> {
    if (!(await this.isRunning())) return;
    await request(this.client.endpoint, "stop_session", {});
    // A server on its way out drops connections for a while before it refuses them.
    await this.until("stop", async () => !(await this.isRunning().catch(() => true)));
  }

  exclusively<Value>(work: () => Promise<Value>): Promise<Value> {
    return withResourceLock(this.locationFile, work);
  }

  private async start(): Promise<void> {
    const { program, session, env } = this.options;
    // Every pane inherits this environment, and a provider that finds its own session markers there misbehaves.
    const scrubbed = { ...minimalEnvironment(env), ...locationVariables(env) };
    const pid = detach([program, ...herdrArguments(session, ["server"])], ROLE, scrubbed);
    const [server] = pid === null ? [] : readProcessTable(pid);
    try {
      await this.until("come up", async () => {
        const exited = !(server && findProcess(server));
        // A server also exits when someone else has just started the same session.
        if (exited && !(await this.isRunning())) throw this.unavailable("exited as it started");
        return this.isReady();
      });
    } catch (thrown) {
      if (thrown instanceof OrcrError && thrown.failure.code === "protocol_mismatch") await this.stop();
      // A server that never opened its socket can't be asked to stop.
      else if (server && !(await this.isRunning().catch(() => true)) && findProcess(server))
        signal(server.pid, "SIGKILL");
      throw thrown;
    }
  }

  /** herdr answers a ping before it has restored the session, but lists workspaces only afterwards. */
  private async isReady(): Promise<boolean> {
    return Boolean(await this.client.call("list_workspaces", {}).catch(ignoring("not_running", "server_unavailable")));
  }

  /** herdr gives no signal when it has started or stopped, so this polls. */
  private async until(goal: string, reached: () => Promise<boolean>): Promise<void> {
    const deadline = activeNow() + this.deadlineMs;
    const pause = backOff(10, 200);
    while (!(await reached())) {
      if (activeNow() > deadline) throw this.unavailable(`didn't ${goal} in ${this.deadlineMs} ms`);
      await sleep(pause());
    }
  }

  private unavailable(problem: string): OrcrError {
    const { session } = this.caller;
    return new OrcrError("host_unavailable", `The herdr session ${session} ${problem}.`, {
      hint: `Run \`herdr --session ${session} server\` to see why, or use \`--host headless\`.`,
    });
  }
}
