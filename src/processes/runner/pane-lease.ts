import { randomUUID } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { pickSettings } from "../../config/settings.js";
import { explicitVariables } from "../../core/secrets/environment.js";
import { redactorOf } from "../../core/secrets/redaction.js";
import type { AgentAndTurn } from "../../core/transaction/tx.js";
import { workspaceOf } from "../../core/turns/placement.js";
import { sha256 } from "../../os/hash.js";
import { ownProgram, ROLE_VARIABLE } from "../../os/processes/programs.js";
import { secretVariables } from "../../os/secrets/secrets.js";
import { Tail } from "../../os/streams/tail.js";
import type { Provider } from "../../providers/shared/provider.js";
import type { Launch, Session } from "../../providers/shared/session.js";
import { driverOf, findPane, locationOf, withHostLock, withPaneLock } from "../../services/panes/host.js";
import { closePane, closeReturnedPanes, movePane } from "../../services/panes/maintain.js";
import { dispatch } from "../../services/runtime/dispatch.js";
import type { Runtime } from "../../services/runtime/runtime.js";
import { launchFor } from "../../services/start/launch.js";
import { installedPlace, openDriver, paneHost, tuiOf } from "../../sessions/hosts.js";
import { PaneFolder } from "../../sessions/pane/folder.js";
import { hasLaunchToken, isTuiRunning } from "../../sessions/pane/processes.js";
import { tuiSetupOf, writeLauncher } from "../../sessions/pane/scripts.js";
import { type Lease, type LivePane, PaneSession, type TurnSettings } from "../../sessions/pane/session.js";
import type { PaneProgress, PaneRow } from "../../store/panes.js";
import type { Claim } from "./claim.js";

const UNREAD: PaneProgress = { pid: null, journal_offset: 0, session: null, transcript: null };

export async function openPaneSession(claim: Claim, provider: Provider, launch: Launch): Promise<Session> {
  const { runtime } = claim;
  const rows = claim.read();
  const observing = runtime.store.inputs.ofTurn(rows.turn, "pending").every(({ kind }) => kind === "interrupt");
  const { start_timeout: startTimeoutMs } = runtime.config;
  const redact = (text: string): string => redactorOf(runtime.store, rows.agent.id).screen(text);
  const settings = { tui: await tuiOf(provider), launch, label: rows.agent.path, observing, startTimeoutMs, redact };
  return new PaneSession(settings, new PaneLease(runtime, rows, settings));
}

/** A runner's use of its agent's pane. A pane that is not given back is closed, so a crash leaves no TUI at work. */
class PaneLease implements Lease {
  private row: PaneRow | null = null;

  constructor(
    private readonly runtime: Runtime,
    private readonly rows: AgentAndTurn,
    private readonly settings: TurnSettings,
  ) {}

  /** The agent's TUI, in its workspace: the one that it has if that will do, or else a new one. */
  async take(signal: AbortSignal): Promise<LivePane> {
    const { runtime } = this;
    const { agent } = this.rows;
    const old = runtime.store.panes.of(agent.id);
    const progress = old?.closing ? null : old?.progress;
    if (old && progress && (this.settings.observing || this.suits(old))) return this.reuse(old, progress);
    return withPaneLock(runtime, agent.id, async () => {
      const stale = runtime.store.panes.of(agent.id);
      if (stale) await closePane(runtime, stale);
      return this.start(signal);
    });
  }

  giveBack(progress: PaneProgress): void {
    const { row } = this;
    if (!row) return;
    this.update(row, { progress });
    rmSync(this.folderOf(row).runnerMarker, { force: true });
  }

  /** Whether the TUI can be given this turn's prompt. */
  private suits(row: PaneRow): boolean {
    if (row.progress?.dialog_due) return false;
    // A TUI whose transcript has been deleted would carry on a session that can no longer be resumed.
    const transcript = row.progress?.transcript;
    const cut = transcript && new Tail(transcript.path, 0).size() < transcript.offset;
    return !cut && row.fingerprint === this.fingerprint() && isTuiRunning(this.folderOf(row), row.id);
  }

  private async reuse(row: PaneRow, progress: PaneProgress): Promise<LivePane> {
    const { runtime } = this;
    this.row = row;
    this.update(row, { progress: null, due_at: null });
    writeFileSync(this.folderOf(row).runnerMarker, "");
    if (row.workspace !== workspaceOf(this.rows.agent)) {
      await withPaneLock(runtime, row.agent_id, () => movePane(runtime, runtime.store.panes.get(row.id)));
    }
    const driver = await driverOf(runtime, row.place);
    // A person may have moved it, and a host that is replaced by a newer one renames its terminal.
    const pane = await findPane(runtime, driver, runtime.store.panes.get(row.id));
    return this.live(pane ? this.update(row, locationOf(pane)) : row, { driver, progress });
  }

  private async start(signal: AbortSignal): Promise<LivePane> {
    const { runtime } = this;
    const { agent, turn } = this.rows;
    const [id, host, workspace] = [randomUUID(), paneHost(agent.host), workspaceOf(agent)];
    const launch = launchFor(runtime, agent, turn, id);
    const place = installedPlace(host, runtime.config, launch.env);
    const row = dispatch(runtime, {
      type: "PaneAdded",
      pane: { id, agent_id: agent.id, label: agent.path, place, workspace, fingerprint: this.fingerprint() },
    });
    this.row = row;
    const folder = this.folderOf(row);
    const watcher = {
      argv: [...ownProgram("watcher"), agent.id],
      env: { ...runtime.ownEnvironment, [ROLE_VARIABLE]: "watcher" },
    };
    const command = await this.settings.tui.command(launch, tuiSetupOf(folder, watcher));
    const argv = writeLauncher(folder, command, watcher);
    writeFileSync(folder.runnerMarker, "");
    await withHostLock(runtime, async () => {});
    signal.throwIfAborted();
    const driver = await openDriver(runtime.home, place, launch.env);
    const pane = await driver.create({ workspace, label: agent.path, cwd: launch.cwd, argv });
    const placed = pane ? this.update(row, locationOf(pane)) : row;
    await closeReturnedPanes(runtime, place);
    return this.live(placed, { driver, progress: UNREAD, memo: command.memo });
  }

  private live(row: PaneRow, more: Pick<LivePane, "driver" | "progress" | "memo">): LivePane {
    const { id, terminal } = row;
    return {
      ...more,
      ref: terminal === null ? null : { terminal },
      folder: this.folderOf(row),
      isRunning: (pid) => hasLaunchToken(pid, id),
      markTypedTo: () => this.update(row, { typed_to: true }),
    };
  }

  private update(pane: PaneRow, changes: Partial<PaneRow>): PaneRow {
    return dispatch(this.runtime, { type: "PaneUpdated", pane, changes });
  }

  /** A TUI keeps what it started with, so it is restarted for other settings, `--env` values or credentials. */
  private fingerprint(): string {
    const { launch } = this.settings;
    const { command, bounds, env } = launch;
    const explicit = Object.keys(explicitVariables(this.runtime.store, this.rows.agent.id));
    const secrets = secretVariables(env);
    const variables = Object.entries(env).filter(([name]) => explicit.includes(name) || secrets.includes(name));
    const settings = pickSettings(launch, ({ rules }) => rules.restartsTui);
    return sha256(
      JSON.stringify([this.rows.agent.id, command, settings, bounds?.hidden, bounds?.sandboxed, variables.sort()]),
    );
  }

  private folderOf({ id }: PaneRow): PaneFolder {
    return new PaneFolder(this.runtime.home, id);
  }
}
