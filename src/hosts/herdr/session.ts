import { existsSync, rmSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import { writePrivateFile } from "../../os/files.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { readJsonFile } from "../../os/json/json.js";
import { withResourceLock } from "../../os/locks/resource-lock.js";
import { signal } from "../../os/processes/family.js";
import { detach } from "../../os/processes/programs.js";
import { findProcess, readProcessTable } from "../../os/processes/table.js";
import { activeNow, backOff } from "../../os/time.js";
import { CALL_DEADLINE_MS, type DriverOptions } from "../shared/driver.js";
import { herdrArguments, runHerdr } from "./cli.js";
import { Client, ignoring, request } from "./client.js";
import { locationVariables, serverEnvironment } from "./environment.js";
import { openWorkspace, tabFor } from "./tabs.js";

const ROLE = "herdr";
const SESSION_NAME = /^(?!(default|\.|\.\.)$)[\w.-]{1,64}$/;
const MADE_HERE_TEXT = "orcr made this session, and deletes it once it has stopped.\n";

/**
 * When a session empties while a client is attached, herdr opens a shell there. orcr would take that for a person's, and
 * never stop the session. So one pane of orcr's own keeps it from emptying. No agent's path has parentheses.
 */
export const KEEPER_LABEL = "(orcr)";
const KEEPER_TEXT = "orcr's agents are in the other workspaces. This session ends with the last of them.";
const KEEPER_SCRIPT = 'trap "" INT QUIT TSTP; stty -icanon -echo; echo "$0"; exec cat >/dev/null';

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

  /** False for a server that is stopping, though that still answers a ping. */
  async isRunning(): Promise<boolean> {
    const asking = request(this.client.endpoint, "list_workspaces", {});
    return Boolean(await asking.catch(ignoring("not_running", "dropped")));
  }

  async ensureRunning(): Promise<void> {
    if (existsSync(this.locationFile) && (await this.isReady())) return;
    await this.exclusively(async () => {
      if (existsSync(this.locationFile) && (await this.settlesAsReady())) return;
      writePrivateFile(this.locationFile, JSON.stringify(locationVariables(this.caller.env)));
      if (!(await this.settlesAsReady())) await this.start();
    });
  }

  /** Also deletes the session, or herdr would bring its panes back as shells at the next start. */
  async stop(): Promise<void> {
    const wasRunning = await this.isRunning();
    await this.stopServer();
    if (wasRunning || existsSync(this.madeHereFile)) await this.delete();
  }

  /** For when a person has opened a pane here, so that herdr keeps it over a restart. */
  keepWhenStopped(): void {
    ignoreErrors(() => rmSync(this.madeHereFile));
  }

  exclusively<Value>(work: () => Promise<Value>): Promise<Value> {
    return withResourceLock(this.locationFile, work);
  }

  /**
   * Marks a session that orcr created. What herdr has saved of such a one is only dead panes, whereas any other may be a
   * layout of the user's. It is in herdr's folder for the session, and so goes with that.
   */
  private get madeHereFile(): string {
    return join(dirname(this.client.endpoint.socketPath), "made-by-orcr");
  }

  private async start(): Promise<void> {
    const { program, session, env } = this.options;
    if (existsSync(this.madeHereFile)) await this.delete();
    // If this can't be written, nor can the server start, and that is what gets reported.
    if (!existsSync(dirname(this.madeHereFile)))
      ignoreErrors(() => writePrivateFile(this.madeHereFile, MADE_HERE_TEXT));
    const pid = detach([program, ...herdrArguments(session, ["server"])], ROLE, serverEnvironment(env));
    const [server] = pid === null ? [] : readProcessTable(pid);
    try {
      await this.until("come up", async () => {
        const exited = !(server && findProcess(server));
        // A server also exits when someone else has just started the same session.
        if (exited && !(await this.isListening())) throw this.unavailable("exited as it started");
        return this.isReady();
      });
    } catch (thrown) {
      if (thrown instanceof OrcrError && thrown.failure.code === "protocol_mismatch") await this.stopServer();
      // A server that never opened its socket can't be asked to stop.
      else if (server && !(await this.isListening().catch(() => true)) && findProcess(server))
        signal(server.pid, "SIGKILL");
      throw thrown;
    }
    const argv = ["/bin/sh", "-c", KEEPER_SCRIPT, KEEPER_TEXT];
    await openWorkspace(this.client, KEEPER_LABEL, tabFor({ label: KEEPER_LABEL, cwd: "/", argv }));
  }

  private async stopServer(): Promise<void> {
    await request(this.client.endpoint, "stop_session", {}).catch(ignoring("not_running", "dropped"));
    await this.until("stop", async () => !(await this.isListening()));
  }

  /** herdr refuses if someone else has started the session meanwhile, and then there is nothing to delete. */
  private async delete(): Promise<void> {
    await runHerdr(this.options, ["session", "delete", this.caller.session]).catch(async (thrown: unknown) => {
      if (!(await this.isListening())) throw thrown;
    });
  }

  /** Whether a server holds the socket. One that is starting or stopping does, and no other can start meanwhile. */
  private async isListening(): Promise<boolean> {
    const pinging = request(this.client.endpoint, "handshake", {}).catch(ignoring("dropped"));
    return Boolean(await pinging.then(() => true, ignoring("not_running")));
  }

  /** herdr answers a ping before it has restored the session, but lists workspaces only afterwards. */
  private async isReady(): Promise<boolean> {
    const listing = this.client.call("list_workspaces", {});
    return Boolean(await listing.catch(ignoring("not_running", "dropped", "server_unavailable")));
  }

  /** Waits for a server that is starting or stopping. True if it is then ready, and false if there is none. */
  private async settlesAsReady(): Promise<boolean> {
    let ready = false;
    await this.until("finish starting or stopping", async () => {
      ready = await this.isReady();
      return ready || !(await this.isListening());
    });
    return ready;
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
