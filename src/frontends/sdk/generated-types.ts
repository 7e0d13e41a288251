// Generated from the verb table by `npm run generate`.

import type { AgentHandle, CallOptions, Checked, Duration, OutputSchema, Stream } from "./api.js";

export interface Verbs {
  agent: {
    /** Give a path to a session that was begun without orcr. The result is an idle agent, with the settings that a new one would get. No model is asked anything. Close the session where it is open before you resume it here. */
    adopt(input: AgentAdoptInput): Promise<AgentResult>;
    /** Answer a blocked turn, and wait for it. The text is an option's label or free text; with `deny` it is the reason. It works at any time, also when no process holds the question any more. */
    answer(input: AgentAnswerInput & { stream: true } & { deltas: boolean }): Stream<AgentEvent | HandleLine | DeltaLine | DeltaCutLine, Turn>;
    /** Answer a blocked turn, and wait for it. The text is an option's label or free text; with `deny` it is the reason. It works at any time, also when no process holds the question any more. */
    answer(input: AgentAnswerInput & { stream: true }): Stream<AgentEvent | HandleLine, Turn>;
    /** Answer a blocked turn, and wait for it. The text is an option's label or free text; with `deny` it is the reason. It works at any time, also when no process holds the question any more. */
    answer(input: AgentAnswerInput): Promise<Turn>;
    /** Start an agent and wait for its turn. The answer is `text`. `gc` defaults to `immediate`, so the agent ends with the turn; `orcr agent resume` brings it back. A signal interrupts the turn. */
    ask<Output = unknown>(input: AgentAskInput<Output> & Checked<Output>): Promise<Turn<Output>>;
    /** Start an agent and wait for its turn. The answer is `text`. `gc` defaults to `immediate`, so the agent ends with the turn; `orcr agent resume` brings it back. A signal interrupts the turn. */
    ask<Output = unknown>(input: AgentAskInput<Output> & { stream: true } & { deltas: boolean }): Stream<AgentEvent | HandleLine | DeltaLine | DeltaCutLine, Turn<Output | null>>;
    /** Start an agent and wait for its turn. The answer is `text`. `gc` defaults to `immediate`, so the agent ends with the turn; `orcr agent resume` brings it back. A signal interrupts the turn. */
    ask<Output = unknown>(input: AgentAskInput<Output> & { stream: true }): Stream<AgentEvent | HandleLine, Turn<Output | null>>;
    /** Start an agent and wait for its turn. The answer is `text`. `gc` defaults to `immediate`, so the agent ends with the turn; `orcr agent resume` brings it back. A signal interrupts the turn. */
    ask<Output = unknown>(input: AgentAskInput<Output>): Promise<Turn<Output | null>>;
    /** Give the patch of what an agent changed in its cwd. It comes from snapshots of the files, whatever changed them, and `git apply` takes it. During a turn it has the changes so far. */
    diff(input: AgentDiffInput): Promise<DiffResult>;
    /** Write agents' turns, keys, changes and sessions to one file, for another machine. The file has no environment and no login. Nothing is written if an agent is queued or working, or if the file would hold a known secret. */
    export(input: AgentExportInput): Promise<ExportResult>;
    /** Start a new agent from a copy of another's conversation. The copy has the source's settings unless flags say otherwise, and the source is left as it is. With a prompt this waits for the first turn. Without one the result is an idle `agent`. */
    fork<Output = unknown>(input: AgentForkInput<Output> & Checked<Output>): Promise<Turn<Output>>;
    /** Start a new agent from a copy of another's conversation. The copy has the source's settings unless flags say otherwise, and the source is left as it is. With a prompt this waits for the first turn. Without one the result is an idle `agent`. */
    fork<Output = unknown>(input: AgentForkInput<Output> & { stream: true } & { deltas: boolean }): Stream<AgentEvent | HandleLine | DeltaLine | DeltaCutLine, Turn<Output | null> | AgentResult<Output>>;
    /** Start a new agent from a copy of another's conversation. The copy has the source's settings unless flags say otherwise, and the source is left as it is. With a prompt this waits for the first turn. Without one the result is an idle `agent`. */
    fork<Output = unknown>(input: AgentForkInput<Output> & { stream: true }): Stream<AgentEvent | HandleLine, Turn<Output | null> | AgentResult<Output>>;
    /** Start a new agent from a copy of another's conversation. The copy has the source's settings unless flags say otherwise, and the source is left as it is. With a prompt this waits for the first turn. Without one the result is an idle `agent`. */
    fork<Output = unknown>(input: (AgentForkInput<Output> & { prompt: string })): Promise<Turn<Output | null>>;
    /** Start a new agent from a copy of another's conversation. The copy has the source's settings unless flags say otherwise, and the source is left as it is. With a prompt this waits for the first turn. Without one the result is an idle `agent`. */
    fork<Output = unknown>(input: AgentForkInput<Output>): Promise<Turn<Output | null> | AgentResult<Output>>;
    /** Add the agents of an export, to replay, read and resume them here. They get the rights that new agents would, or fewer if they had fewer. Nothing in the file is run, and no file of the project is changed without `apply`. An agent that is here already is left as it is. */
    import(input: AgentImportInput): Promise<ImportResult>;
    /** Show an agent, its newest turn and its events. It is `ok` whatever became of the turn, which `turn.error` tells. */
    inspect(input: AgentInspectInput & ({ follow: true } | { stream: true }) & { deltas: boolean }): Stream<AgentEvent | HandleLine | DeltaLine | DeltaCutLine, InspectionResult>;
    /** Show an agent, its newest turn and its events. It is `ok` whatever became of the turn, which `turn.error` tells. */
    inspect(input: AgentInspectInput & ({ follow: true } | { stream: true })): Stream<AgentEvent | HandleLine, InspectionResult>;
    /** Show an agent, its newest turn and its events. It is `ok` whatever became of the turn, which `turn.error` tells. */
    inspect(input: AgentInspectInput): Promise<InspectionResult>;
    /** End an agent's turn and stop its tools, keeping the agent. The agent is left idle and can be resumed; if messages were queued for it, they start its next turn. The result is the turn, which may have completed before the interrupt reached it. */
    interrupt(input: AgentInterruptInput): Promise<Turn>;
    /** End agents and their descendants, and return when their processes are gone. Descendants started with `detach` are spared. Killing a killed agent succeeds again. A pattern passes over agents that ended in another way; naming one is an error, and then nothing is killed. */
    kill(input: AgentKillInput): Promise<AgentsResult>;
    /** Commit what agents left in their worktrees, and merge it into the checkout's branch. They land one after another, in path order, and one that can't stops no other. The checkout keeps its uncommitted work, and is never left mid-merge. A pattern lands only agents whose last turn completed. A landed worktree is removed. */
    land(input: AgentLandInput): Promise<LandingsResult>;
    /** Read an agent's conversation from the provider's own transcript. The result holds the newest messages, up to about 32 MB of them. `stream` prints every one. */
    logs(input: AgentLogsInput & ({ follow: true } | { stream: true })): Stream<TranscriptLine, TranscriptResult>;
    /** Read an agent's conversation from the provider's own transcript. The result holds the newest messages, up to about 32 MB of them. `stream` prints every one. */
    logs(input: AgentLogsInput): Promise<TranscriptResult>;
    /** List agents, newest first. Ended and lost agents are left out unless `all`, `status`, `failed` or `since` asks for them. */
    ls(input?: AgentLsInput): Promise<AgentsResult>;
    /** Change the permissions of agents and their descendants. A running turn changes at once: natively where the provider can, else by being interrupted and told to go on. No agent gets more than its parent has, nor a descendant more than was chosen for it. It returns when no process of theirs has the old permissions. */
    mode(input: AgentModeInput): Promise<AgentsResult>;
    /** Give an agent a follow-up turn in the same session, and wait for it. The agent keeps the settings that it started with, and takes this caller's environment. One that ended `completed` or `reaped` comes back. If its session is gone the turn fails; it never starts afresh. */
    resume<Output = unknown>(input: AgentResumeInput<Output> & Checked<Output>): Promise<Turn<Output>>;
    /** Give an agent a follow-up turn in the same session, and wait for it. The agent keeps the settings that it started with, and takes this caller's environment. One that ended `completed` or `reaped` comes back. If its session is gone the turn fails; it never starts afresh. */
    resume<Output = unknown>(input: AgentResumeInput<Output> & { stream: true } & { deltas: boolean }): Stream<AgentEvent | HandleLine | DeltaLine | DeltaCutLine, Turn<Output | null>>;
    /** Give an agent a follow-up turn in the same session, and wait for it. The agent keeps the settings that it started with, and takes this caller's environment. One that ended `completed` or `reaped` comes back. If its session is gone the turn fails; it never starts afresh. */
    resume<Output = unknown>(input: AgentResumeInput<Output> & { stream: true }): Stream<AgentEvent | HandleLine, Turn<Output | null>>;
    /** Give an agent a follow-up turn in the same session, and wait for it. The agent keeps the settings that it started with, and takes this caller's environment. One that ended `completed` or `reaped` comes back. If its session is gone the turn fails; it never starts afresh. */
    resume<Output = unknown>(input: AgentResumeInput<Output>): Promise<Turn<Output | null>>;
    /** Delete ended agents, with their descendants, events and data. If any of them is live, is a step of a paused run, or has left work in a worktree, nothing is deleted. The provider's own transcripts are left alone. */
    rm(input: AgentRmInput): Promise<AgentsResult>;
    /** Start an agent and return at once. The turn runs, or waits for a slot, with no process of the caller's. Collect it with `orcr agent wait`. */
    run<Output = unknown>(input: AgentRunInput<Output>): Promise<AgentResult<Output>>;
    /** Hand an agent a message, and return. An idle agent starts a turn, and one that ended well comes back. A busy one gets its messages, each with its sender's name, in its next turn. A run, and the root caller, read theirs with `orcr inbox`. The target `main` is the run that the caller is under, or else the root caller, who is always `/main`. */
    send(input: AgentSendInput): Promise<MessageResult>;
    /** Take back what an agent's newest turn changed. It is all or nothing, and keeps later changes that merge. What a person saved during the turn is taken back too, and `redo` puts everything back. The agent is told at its next turn. */
    undo(input: AgentUndoInput): Promise<UndoResult>;
    /** Wait until each agent's newest turn, queued messages included, settles or blocks. A turn that settled before the call counts. If any failed, the error is the first one's, and `turns` still has them all. A signal ends only the waiting. */
    wait(input: AgentWaitInput & { stream: true } & { deltas: boolean }): Stream<AgentEvent | HandleLine | DeltaLine | DeltaCutLine, TurnsResult>;
    /** Wait until each agent's newest turn, queued messages included, settles or blocks. A turn that settled before the call counts. If any failed, the error is the first one's, and `turns` still has them all. A signal ends only the waiting. */
    wait(input: AgentWaitInput & { stream: true }): Stream<AgentEvent | HandleLine, TurnsResult>;
    /** Wait until each agent's newest turn, queued messages included, settles or blocks. A turn that settled before the call counts. If any failed, the error is the first one's, and `turns` still has them all. A signal ends only the waiting. */
    wait(input: AgentWaitInput): Promise<TurnsResult>;
  };
  config: {
    /** Show a setting's value here, and where it comes from. */
    get(input: ConfigGetInput): Promise<SettingResult>;
    /** List every setting that has a value here, and where each comes from. */
    ls(input?: ConfigLsInput): Promise<SettingsResult>;
    /** Set one key in a config file, keeping the rest and its comments. The value is checked first, and a wrong one changes nothing. The result is what the key now comes to here. */
    set(input: ConfigSetInput): Promise<SettingResult>;
    /** Remove one key from a config file, keeping the rest and its comments. A key that is not set is no error. The result is what the key now comes to here. */
    unset(input: ConfigUnsetInput): Promise<SettingResult>;
  };
  /** Describe every verb, error, variable and schema, as JSON. The plain form is compact. `verb` gives all about one verb, `schema` one JSON Schema, and `full` everything. */
  contract(input: ContractInput & ({ verb: string })): Promise<VerbResult>;
  /** Describe every verb, error, variable and schema, as JSON. The plain form is compact. `verb` gives all about one verb, `schema` one JSON Schema, and `full` everything. */
  contract(input: ContractInput & ({ schema: string })): Promise<SchemaResult>;
  /** Describe every verb, error, variable and schema, as JSON. The plain form is compact. `verb` gives all about one verb, `schema` one JSON Schema, and `full` everything. */
  contract(input?: ContractInput & { verb?: undefined; schema?: undefined }): Promise<ContractResult>;
  /** Describe every verb, error, variable and schema, as JSON. The plain form is compact. `verb` gives all about one verb, `schema` one JSON Schema, and `full` everything. */
  contract(input?: ContractInput): Promise<ContractResult | VerbResult | SchemaResult>;
  /** Read events across agents, those yet to start included. Without `since` it gives the newest. Pass `cursor` back as `since` to miss none and repeat none. */
  events(input: EventsInput & ({ follow: true } | { stream: true })): Stream<AgentEvent, EventsResult>;
  /** Read events across agents, those yet to start included. Without `since` it gives the newest. Pass `cursor` back as `since` to miss none and repeat none. */
  events(input?: EventsInput): Promise<EventsResult>;
  /** Start one agent for each item of a list, and wait for them all. In the prompt, `{item}`, `{item.field}` and `{index}` (from 0) are filled in, and `check` gets `ORCR_ITEM` and `ORCR_INDEX`. `items` is in input order. It is ok only if every turn completed, and one failure loses none of the rest. `gc` defaults to `immediate`. A signal interrupts the turns; if the verb is killed outright, they go on under the same limits. */
  fanout<Output = unknown>(input: FanoutInput<Output> & { stream: true } & { deltas: boolean }): Stream<AgentEvent | HandleLine | DeltaLine | DeltaCutLine, FanoutResult<Output | null>>;
  /** Start one agent for each item of a list, and wait for them all. In the prompt, `{item}`, `{item.field}` and `{index}` (from 0) are filled in, and `check` gets `ORCR_ITEM` and `ORCR_INDEX`. `items` is in input order. It is ok only if every turn completed, and one failure loses none of the rest. `gc` defaults to `immediate`. A signal interrupts the turns; if the verb is killed outright, they go on under the same limits. */
  fanout<Output = unknown>(input: FanoutInput<Output> & { stream: true }): Stream<AgentEvent | HandleLine, FanoutResult<Output | null>>;
  /** Start one agent for each item of a list, and wait for them all. In the prompt, `{item}`, `{item.field}` and `{index}` (from 0) are filled in, and `check` gets `ORCR_ITEM` and `ORCR_INDEX`. `items` is in input order. It is ok only if every turn completed, and one failure loses none of the rest. `gc` defaults to `immediate`. A signal interrupts the turns; if the verb is killed outright, they go on under the same limits. */
  fanout<Output = unknown>(input: FanoutInput<Output>): Promise<FanoutResult<Output | null>>;
  /** Read the caller's own unread messages. What an agent reads here is not given to it again as a turn. A run has a mailbox of its own, and on a resume gets again what it read. Other callers share `/main`, where unread mail expires after a day, and also get what runs left unread when they ended. */
  inbox(input?: InboxInput): Promise<InboxResult>;
  loop: {
    /** Start a run of a command on a schedule. Each run gets this directory and this environment, and `ORCR_LOOP_DATA_DIR`, which all the loop's runs share. No daemon is involved. For loops to go on by themselves after a restart, run `orcr tick --install` once. */
    create(input: LoopCreateInput): Promise<LoopResult>;
    /** Read what a loop's last 20 runs have printed, oldest first. `follow` goes on from run to run until the loop has ended. `workflow logs` reads any one run. */
    logs(input: LoopLogsInput & ({ follow: true } | { stream: true })): Stream<LogLine, LogResult>;
    /** Read what a loop's last 20 runs have printed, oldest first. `follow` goes on from run to run until the loop has ended. `workflow logs` reads any one run. */
    logs(input: LoopLogsInput): Promise<LogResult>;
    /** List the loops, each with its next time and its last run. */
    ls(input?: LoopLsInput): Promise<LoopsResult>;
    /** Have a loop start no more runs until it is resumed. A run that is under way goes on. One that is queued is dropped. */
    pause(input: LoopPauseInput): Promise<LoopResult>;
    /** Put a paused loop back on its schedule. The times that passed meanwhile are not made up for, except that of `onceAt`. */
    resume(input: LoopResumeInput): Promise<LoopResult>;
    /** Delete a loop, and the environment that was saved for it. A run that is under way goes on; `loop run stop` ends it. Past runs and the data directory stay. */
    rm(input: LoopRmInput): Promise<LoopResult>;
    run: {
      /** List a loop's runs, newest first. */
      ls(input: LoopRunLsInput): Promise<RunsResult>;
      /** Start a run of a loop now, apart from its schedule, and return. The run is the same as a scheduled one, and the loop's `overlap` holds. The loop may be paused. */
      start(input: LoopRunStartInput & { stream: true } & { deltas: boolean }): Stream<AgentEvent | HandleLine | DeltaLine | DeltaCutLine, RunResult>;
      /** Start a run of a loop now, apart from its schedule, and return. The run is the same as a scheduled one, and the loop's `overlap` holds. The loop may be paused. */
      start(input: LoopRunStartInput & { stream: true }): Stream<AgentEvent | HandleLine, RunResult>;
      /** Start a run of a loop now, apart from its schedule, and return. The run is the same as a scheduled one, and the loop's `overlap` holds. The loop may be paused. */
      start(input: LoopRunStartInput): Promise<RunResult>;
      /** End a loop's runs that are running or queued, with their agents. The loop keeps its schedule. If it has no such run, `runs` is empty. */
      stop(input: LoopRunStopInput): Promise<RunsResult>;
    };
  };
  /** Show which providers are installed, and what each can do on each host. What a CLI says of its version, login and models is kept for an hour. Asking it costs no tokens. */
  providers(input?: ProvidersInput): Promise<ProvidersResult>;
  /** Delete the agents and runs that ended long ago, with their events and data. It covers the whole store. It keeps what is live, the steps of a run that is paused or otherwise kept, the ancestors of what is live or recent, and an agent whose worktree holds work. The keys of what it deletes are forgotten. Others can go on working meanwhile, and it is safe to interrupt. */
  prune(input: PruneInput): Promise<PruningResult>;
  server: {
    /** The same as `orcr status`. There is no server. Without `check` or `selfTest` it fails only if the config or the store can't be read. `advice` has each problem with its fix. */
    status(input?: ServerStatusInput): Promise<StatusResult>;
  };
  skill: {
    /** Give the skill that teaches an agent to use orcr. `orcr skill install` puts it where agents look. */
    (input?: SkillInput): Promise<SkillResult>;
    /** Put the skill where agents look for skills. Run it again after an upgrade. A file that differs is kept beside the new one. No settings are changed. */
    install(input?: SkillInstallInput): Promise<SkillInstallationResult>;
  };
  /** Show the state of this ORCR_HOME and its hosts, and what is missing. Without `check` or `selfTest` it fails only if the config or the store can't be read. `advice` has each problem with its fix. */
  status(input?: StatusInput): Promise<StatusResult>;
  /** Repair what crashes have left, and start the loops that are due. A detached alarm runs it when something is due, but no alarm survives a restart. `install` has the system run it each minute: as a launchd agent, a systemd user timer or a crontab line, whichever is there. */
  tick(input: TickInput & ({ install: true } | { uninstall: true } | { print: true })): Promise<SchedulerResult>;
  /** Repair what crashes have left, and start the loops that are due. A detached alarm runs it when something is due, but no alarm survives a restart. `install` has the system run it each minute: as a launchd agent, a systemd user timer or a crontab line, whichever is there. */
  tick(input?: TickInput & { install?: undefined; uninstall?: undefined; print?: undefined }): Promise<TickResult>;
  /** Repair what crashes have left, and start the loops that are due. A detached alarm runs it when something is due, but no alarm survives a restart. `install` has the system run it each minute: as a launchd agent, a systemd user timer or a crontab line, whichever is there. */
  tick(input?: TickInput): Promise<TickResult | SchedulerResult>;
  /** Watch the tree of agents, runs and loops, and act on them. On a terminal it is live, and `?` lists its keys. In a pipe it prints the tree once, as text; `json` gives an envelope. What has ended stays for 5 minutes. */
  top(input?: TopInput): Promise<TreeResult>;
  /** Show the tree of a run or an agent as OpenTelemetry spans. A turn's span is under the turn or run that started it, and its tool calls are under it. They are read from the store, so no collector is needed. With OTEL_EXPORTER_OTLP_ENDPOINT set, the same spans are also sent there as turns end. */
  trace(input: TraceInput & ({ otlp: true })): Promise<OtlpResult>;
  /** Show the tree of a run or an agent as OpenTelemetry spans. A turn's span is under the turn or run that started it, and its tool calls are under it. They are read from the store, so no collector is needed. With OTEL_EXPORTER_OTLP_ENDPOINT set, the same spans are also sent there as turns end. */
  trace(input: TraceInput & { otlp?: undefined }): Promise<TraceResult>;
  /** Show the tree of a run or an agent as OpenTelemetry spans. A turn's span is under the turn or run that started it, and its tool calls are under it. They are read from the store, so no collector is needed. With OTEL_EXPORTER_OTLP_ENDPOINT set, the same spans are also sent there as turns end. */
  trace(input: TraceInput): Promise<TraceResult | OtlpResult>;
  /** Add up the tokens that agents used, and what they cost. It covers the last 400 days, deleted agents included. A cost is whole only if its `unpriced_turns` is 0. Days, and times without Z or an offset, are in your time zone (`TZ`). */
  usage(input?: UsageInput): Promise<UsageReportResult>;
  /** Have independent read-only agents try to refute a claim. `verdict` is `refuted` if most skeptics refute the claim, `upheld` if most uphold it and none refutes it, and otherwise `inconclusive`. A skeptic that failed is no vote. Any verdict is ok, except one that failures left inconclusive, so test `verdict` rather than the exit code. */
  verify(input: VerifyInput & { stream: true } & { deltas: boolean }): Stream<AgentEvent | HandleLine | DeltaLine | DeltaCutLine, VerificationResult>;
  /** Have independent read-only agents try to refute a claim. `verdict` is `refuted` if most skeptics refute the claim, `upheld` if most uphold it and none refutes it, and otherwise `inconclusive`. A skeptic that failed is no vote. Any verdict is ok, except one that failures left inconclusive, so test `verdict` rather than the exit code. */
  verify(input: VerifyInput & { stream: true }): Stream<AgentEvent | HandleLine, VerificationResult>;
  /** Have independent read-only agents try to refute a claim. `verdict` is `refuted` if most skeptics refute the claim, `upheld` if most uphold it and none refutes it, and otherwise `inconclusive`. A skeptic that failed is no vote. Any verdict is ok, except one that failures left inconclusive, so test `verdict` rather than the exit code. */
  verify(input: VerifyInput): Promise<VerificationResult>;
  work: {
    /** Add an item to the checklist of the caller's scope. It starts as `pending`. Give its id to `workItem`, and its status follows that turn. A workflow's command that adds a title again, as it does when resumed, gets the same item. */
    add(input: WorkAddInput): Promise<WorkItemResult>;
    /** List a checklist, oldest item first. */
    ls(input?: WorkLsInput): Promise<WorkItemsResult>;
    /** Delete checklist items. If any id is unknown, nothing is deleted. An agent that is working on an item goes on. */
    rm(input: WorkRmInput): Promise<WorkItemsResult>;
    /** Change a checklist item's status, title or note. An item whose status is set stops following its turn. The turn itself goes on. */
    set(input: WorkSetInput): Promise<WorkItemResult>;
  };
  workflow: {
    /** Show a run, with its steps and its checklist's progress. It succeeds whatever became of the run: `run.error` says why one did not complete. */
    inspect(input: WorkflowInspectInput): Promise<RunResult>;
    /** Read what a run's command has printed, on stdout and stderr, in all its executions. It gives at most the last megabyte; `runs[0].log` is the file. `follow` ends when the run stops. */
    logs(input: WorkflowLogsInput & ({ follow: true } | { stream: true })): Stream<LogLine, LogResult>;
    /** Read what a run's command has printed, on stdout and stderr, in all its executions. It gives at most the last megabyte; `runs[0].log` is the file. `follow` ends when the run stops. */
    logs(input: WorkflowLogsInput): Promise<LogResult>;
    /** List the runs of workflows and loops, newest first. */
    ls(input?: WorkflowLsInput): Promise<RunsResult>;
    /** Stop a run's command and interrupt its agents, so that it can be resumed. It returns when their processes are gone. A paused run costs nothing, and is never pruned. */
    pause(input: WorkflowPauseInput): Promise<RunResult>;
    /** Run a run's command again, without repeating its finished steps, and wait for it. Finished steps return their recorded results at once. A step that was cut goes on in the same agent, which is told so. The command gets this caller's environment, and the run keeps its limits unless flags replace them. */
    resume(input: WorkflowResumeInput & { stream: true } & { deltas: boolean }): Stream<AgentEvent | HandleLine | DeltaLine | DeltaCutLine, RunResult>;
    /** Run a run's command again, without repeating its finished steps, and wait for it. Finished steps return their recorded results at once. A step that was cut goes on in the same agent, which is told so. The command gets this caller's environment, and the run keeps its limits unless flags replace them. */
    resume(input: WorkflowResumeInput & { stream: true }): Stream<AgentEvent | HandleLine, RunResult>;
    /** Run a run's command again, without repeating its finished steps, and wait for it. Finished steps return their recorded results at once. A step that was cut goes on in the same agent, which is told so. The command gets this caller's environment, and the run keeps its limits unless flags replace them. */
    resume(input: WorkflowResumeInput): Promise<RunResult>;
    /** Run a program as a workflow that can be resumed, and wait for it. The program calls orcr as any script does, and each call that starts a turn is a step. With no command, NAME is a file in `.orcr/workflows/` or `$ORCR_HOME/workflows/`. What it prints is `stdout`. A signal pauses the run. */
    run(input: WorkflowRunInput & { stream: true } & { deltas: boolean }): Stream<AgentEvent | HandleLine | DeltaLine | DeltaCutLine, RunResult>;
    /** Run a program as a workflow that can be resumed, and wait for it. The program calls orcr as any script does, and each call that starts a turn is a step. With no command, NAME is a file in `.orcr/workflows/` or `$ORCR_HOME/workflows/`. What it prints is `stdout`. A signal pauses the run. */
    run(input: WorkflowRunInput & { stream: true }): Stream<AgentEvent | HandleLine, RunResult>;
    /** Run a program as a workflow that can be resumed, and wait for it. The program calls orcr as any script does, and each call that starts a turn is a step. With no command, NAME is a file in `.orcr/workflows/` or `$ORCR_HOME/workflows/`. What it prints is `stdout`. A signal pauses the run. */
    run(input: WorkflowRunInput): Promise<RunResult>;
    /** End a run for good, with its agents. It returns when their processes are gone. Agents started with `detach` are spared. */
    stop(input: WorkflowStopInput): Promise<RunResult>;
    /** Wait until a run has completed, failed, or been paused or stopped. The envelope is the one that `workflow run` would have given. A signal ends only the waiting. */
    wait(input: WorkflowWaitInput & { stream: true } & { deltas: boolean }): Stream<AgentEvent | HandleLine | DeltaLine | DeltaCutLine, RunResult>;
    /** Wait until a run has completed, failed, or been paused or stopped. The envelope is the one that `workflow run` would have given. A signal ends only the waiting. */
    wait(input: WorkflowWaitInput & { stream: true }): Stream<AgentEvent | HandleLine, RunResult>;
    /** Wait until a run has completed, failed, or been paused or stopped. The envelope is the one that `workflow run` would have given. A signal ends only the waiting. */
    wait(input: WorkflowWaitInput): Promise<RunResult>;
  };
}

export interface AgentVerbs {
  /** Answer a blocked turn, and wait for it. The text is an option's label or free text; with `deny` it is the reason. It works at any time, also when no process holds the question any more. */
  answer(input: Omit<AgentAnswerInput, "target"> & { stream: true } & { deltas: boolean }): Stream<AgentEvent | HandleLine | DeltaLine | DeltaCutLine, Turn>;
  /** Answer a blocked turn, and wait for it. The text is an option's label or free text; with `deny` it is the reason. It works at any time, also when no process holds the question any more. */
  answer(input: Omit<AgentAnswerInput, "target"> & { stream: true }): Stream<AgentEvent | HandleLine, Turn>;
  /** Answer a blocked turn, and wait for it. The text is an option's label or free text; with `deny` it is the reason. It works at any time, also when no process holds the question any more. */
  answer(input: string | Omit<AgentAnswerInput, "target">): Promise<Turn>;
  /** Give the patch of what an agent changed in its cwd. It comes from snapshots of the files, whatever changed them, and `git apply` takes it. During a turn it has the changes so far. */
  diff(input?: Omit<AgentDiffInput, "target">): Promise<DiffResult>;
  /** Write agents' turns, keys, changes and sessions to one file, for another machine. The file has no environment and no login. Nothing is written if an agent is queued or working, or if the file would hold a known secret. */
  export(input: Omit<AgentExportInput, "target">): Promise<ExportResult>;
  /** Start a new agent from a copy of another's conversation. The copy has the source's settings unless flags say otherwise, and the source is left as it is. With a prompt this waits for the first turn. Without one the result is an idle `agent`. */
  fork<Output = unknown>(input: Omit<AgentForkInput<Output>, "target"> & Checked<Output>): Promise<Turn<Output>>;
  /** Start a new agent from a copy of another's conversation. The copy has the source's settings unless flags say otherwise, and the source is left as it is. With a prompt this waits for the first turn. Without one the result is an idle `agent`. */
  fork<Output = unknown>(input: Omit<AgentForkInput<Output>, "target"> & { stream: true } & { deltas: boolean }): Stream<AgentEvent | HandleLine | DeltaLine | DeltaCutLine, Turn<Output | null> | AgentResult<Output>>;
  /** Start a new agent from a copy of another's conversation. The copy has the source's settings unless flags say otherwise, and the source is left as it is. With a prompt this waits for the first turn. Without one the result is an idle `agent`. */
  fork<Output = unknown>(input: Omit<AgentForkInput<Output>, "target"> & { stream: true }): Stream<AgentEvent | HandleLine, Turn<Output | null> | AgentResult<Output>>;
  /** Start a new agent from a copy of another's conversation. The copy has the source's settings unless flags say otherwise, and the source is left as it is. With a prompt this waits for the first turn. Without one the result is an idle `agent`. */
  fork<Output = unknown>(input: string | (Omit<AgentForkInput<Output>, "target"> & { prompt: string })): Promise<Turn<Output | null>>;
  /** Start a new agent from a copy of another's conversation. The copy has the source's settings unless flags say otherwise, and the source is left as it is. With a prompt this waits for the first turn. Without one the result is an idle `agent`. */
  fork<Output = unknown>(input?: string | Omit<AgentForkInput<Output>, "target">): Promise<Turn<Output | null> | AgentResult<Output>>;
  /** Show an agent, its newest turn and its events. It is `ok` whatever became of the turn, which `turn.error` tells. */
  inspect(input: Omit<AgentInspectInput, "target"> & ({ follow: true } | { stream: true }) & { deltas: boolean }): Stream<AgentEvent | HandleLine | DeltaLine | DeltaCutLine, InspectionResult>;
  /** Show an agent, its newest turn and its events. It is `ok` whatever became of the turn, which `turn.error` tells. */
  inspect(input: Omit<AgentInspectInput, "target"> & ({ follow: true } | { stream: true })): Stream<AgentEvent | HandleLine, InspectionResult>;
  /** Show an agent, its newest turn and its events. It is `ok` whatever became of the turn, which `turn.error` tells. */
  inspect(input?: Omit<AgentInspectInput, "target">): Promise<InspectionResult>;
  /** End an agent's turn and stop its tools, keeping the agent. The agent is left idle and can be resumed; if messages were queued for it, they start its next turn. The result is the turn, which may have completed before the interrupt reached it. */
  interrupt(input?: Omit<AgentInterruptInput, "target">): Promise<Turn>;
  /** End agents and their descendants, and return when their processes are gone. Descendants started with `detach` are spared. Killing a killed agent succeeds again. A pattern passes over agents that ended in another way; naming one is an error, and then nothing is killed. */
  kill(input?: Omit<AgentKillInput, "target">): Promise<AgentsResult>;
  /** Commit what agents left in their worktrees, and merge it into the checkout's branch. They land one after another, in path order, and one that can't stops no other. The checkout keeps its uncommitted work, and is never left mid-merge. A pattern lands only agents whose last turn completed. A landed worktree is removed. */
  land(input?: Omit<AgentLandInput, "target">): Promise<LandingsResult>;
  /** Read an agent's conversation from the provider's own transcript. The result holds the newest messages, up to about 32 MB of them. `stream` prints every one. */
  logs(input: Omit<AgentLogsInput, "target"> & ({ follow: true } | { stream: true })): Stream<TranscriptLine, TranscriptResult>;
  /** Read an agent's conversation from the provider's own transcript. The result holds the newest messages, up to about 32 MB of them. `stream` prints every one. */
  logs(input?: Omit<AgentLogsInput, "target">): Promise<TranscriptResult>;
  /** Give an agent a follow-up turn in the same session, and wait for it. The agent keeps the settings that it started with, and takes this caller's environment. One that ended `completed` or `reaped` comes back. If its session is gone the turn fails; it never starts afresh. */
  resume<Output = unknown>(input: Omit<AgentResumeInput<Output>, "target"> & Checked<Output>): Promise<Turn<Output>>;
  /** Give an agent a follow-up turn in the same session, and wait for it. The agent keeps the settings that it started with, and takes this caller's environment. One that ended `completed` or `reaped` comes back. If its session is gone the turn fails; it never starts afresh. */
  resume<Output = unknown>(input: Omit<AgentResumeInput<Output>, "target"> & { stream: true } & { deltas: boolean }): Stream<AgentEvent | HandleLine | DeltaLine | DeltaCutLine, Turn<Output | null>>;
  /** Give an agent a follow-up turn in the same session, and wait for it. The agent keeps the settings that it started with, and takes this caller's environment. One that ended `completed` or `reaped` comes back. If its session is gone the turn fails; it never starts afresh. */
  resume<Output = unknown>(input: Omit<AgentResumeInput<Output>, "target"> & { stream: true }): Stream<AgentEvent | HandleLine, Turn<Output | null>>;
  /** Give an agent a follow-up turn in the same session, and wait for it. The agent keeps the settings that it started with, and takes this caller's environment. One that ended `completed` or `reaped` comes back. If its session is gone the turn fails; it never starts afresh. */
  resume<Output = unknown>(input: string | Omit<AgentResumeInput<Output>, "target">): Promise<Turn<Output | null>>;
  /** Delete ended agents, with their descendants, events and data. If any of them is live, is a step of a paused run, or has left work in a worktree, nothing is deleted. The provider's own transcripts are left alone. */
  rm(input?: Omit<AgentRmInput, "target">): Promise<AgentsResult>;
  /** Hand an agent a message, and return. An idle agent starts a turn, and one that ended well comes back. A busy one gets its messages, each with its sender's name, in its next turn. A run, and the root caller, read theirs with `orcr inbox`. The target `main` is the run that the caller is under, or else the root caller, who is always `/main`. */
  send(input: string | Omit<AgentSendInput, "target">): Promise<MessageResult>;
  /** Take back what an agent's newest turn changed. It is all or nothing, and keeps later changes that merge. What a person saved during the turn is taken back too, and `redo` puts everything back. The agent is told at its next turn. */
  undo(input?: Omit<AgentUndoInput, "target">): Promise<UndoResult>;
}

/** The shape of each kind of result. */
export interface Results {
  agent: AgentResult;
  turn: Turn;
  diff: DiffResult;
  export: ExportResult;
  import: ImportResult;
  inspection: InspectionResult;
  agents: AgentsResult;
  landings: LandingsResult;
  transcript: TranscriptResult;
  message: MessageResult;
  undo: UndoResult;
  turns: TurnsResult;
  setting: SettingResult;
  settings: SettingsResult;
  contract: ContractResult;
  verb: VerbResult;
  schema: SchemaResult;
  events: EventsResult;
  fanout: FanoutResult;
  inbox: InboxResult;
  loop: LoopResult;
  log: LogResult;
  loops: LoopsResult;
  runs: RunsResult;
  run: RunResult;
  providers: ProvidersResult;
  pruning: PruningResult;
  status: StatusResult;
  skill: SkillResult;
  skill_installation: SkillInstallationResult;
  tick: TickResult;
  scheduler: SchedulerResult;
  tree: TreeResult;
  trace: TraceResult;
  otlp: OtlpResult;
  usage_report: UsageReportResult;
  verification: VerificationResult;
  work_item: WorkItemResult;
  work_items: WorkItemsResult;
}

export {};

interface PromptOptions {
  /** The text, which may also be the last argument. - reads it from stdin. */
  prompt?: string | undefined;
  /** Read the text from this file. */
  promptFile?: string | undefined;
  /** Add this file's text after the prompt, as material. - reads stdin. */
  context?: string | readonly string[] | undefined;
  /** Add the patch of this agent's work, or of each that a pattern matches. */
  withChanges?: string | readonly string[] | undefined;
}

interface TurnOptions {
  /** End the turn, and its agent, after running this long. Time in the queue or blocked doesn't count. */
  timeout?: Duration | undefined;
  /** PROVIDER[:MODEL],… that take over in turn at a usage limit, a failed login or a lasting outage. none lifts a default. */
  fallback?: string | readonly string[] | undefined;
  /** Show it this PNG, JPEG, GIF or WebP file with the prompt. */
  image?: string | readonly string[] | undefined;
  /** Set NAME=VALUE for the agent, over the caller's environment. */
  env?: string | readonly string[] | undefined;
  /** How often a miss of schema or check is sent back. Default 1. */
  retries?: number | undefined;
  /** At a usage limit: fail (default), or wait for it to lift. */
  onLimit?: "fail" | "wait" | undefined;
}

interface AgentOptions {
  /** The provider's name for a model. */
  model?: string | undefined;
  /** The provider's name for a reasoning effort. */
  effort?: string | undefined;
  /** Let it reach any host. */
  network?: boolean | undefined;
  /** Let it reach just this host, such as example.com or *.example.com. */
  allowHost?: string | readonly string[] | undefined;
  /** Load the project's own hooks, MCP servers and profiles, which run outside the sandbox. */
  trustProject?: boolean | undefined;
  /** End a turn that needs more model requests than this. */
  maxIterations?: number | undefined;
  /** End a turn that uses more tokens than this. */
  maxTokens?: number | undefined;
  /** When it ends: auto after idling, immediate after a completed turn, or never. */
  gc?: "auto" | "immediate" | "never" | undefined;
  /** A title for people. */
  label?: string | undefined;
}

interface NewAgentOptions {
  /** Where it works. Default: here. */
  cwd?: string | undefined;
  /** Where it runs. auto is herdr if that is ready for the provider, else headless. */
  host?: "auto" | "headless" | "herdr" | "tmux" | undefined;
  /** Instructions that it gets before any prompt. */
  persona?: string | undefined;
  /** Only these tools: read, search, edit, shell, web, or a tool's own name. */
  allowedTools?: string | readonly string[] | undefined;
  /** A file of {"mcpServers": {…}} to add, for it and its descendants. */
  mcpConfig?: string | Record<string, unknown> | undefined;
}

interface TaskOptions<Output> {
  /** A JSON Schema, as a file or inline. output is the valid answer. */
  schema?: OutputSchema<Output> | undefined;
  /** A shell command that gets the answer on stdin, in the agent's cwd, and must exit 0. */
  check?: string | undefined;
  /** Let the provider read the prompt as one of its slash commands. */
  raw?: boolean | undefined;
}

interface RightsOptions {
  /** What it may do. Default: its parent's, else workspace: edit and run commands in its cwd, sandboxed. */
  permissions?: "plan" | "read_only" | "workspace" | "edit" | "bypass" | undefined;
  /** Let it write this folder too. */
  addDir?: string | readonly string[] | undefined;
  /** Let it outlive the agent or run that starts it. */
  detach?: boolean | undefined;
}

interface RoleOptions {
  /** The provider. Default: the profile's, the parent's, config's, or the first installed. */
  agent?: string | undefined;
  /** A role: explore or reviewer (they only read and search), edit, tester, or one from config. A denied call fails the turn. */
  profile?: string | undefined;
  /** Under bypass: leave what it starts, such as a dev server, running until it ends. gc then defaults to auto. */
  keepProcesses?: boolean | undefined;
  /** task makes a named thread that the provider's other clients list. */
  surface?: "lane" | "task" | undefined;
  /** Give it a git worktree and branch of its own. `orcr agent land` merges its work. */
  worktree?: boolean | undefined;
  /** The branch, tag or commit that its worktree starts from. Default: HEAD. */
  base?: string | undefined;
  /** A shell command that readies its worktree before the first turn, such as npm ci. It runs outside the sandbox. */
  setup?: string | undefined;
}

interface SingleTurnOptions {
  /** Idempotency key: the same key again joins this turn, replays it if it completed, and else redoes it. `agent export` takes keys to another machine. */
  key?: string | undefined;
  /** The checklist item that follows this turn. */
  workItem?: number | undefined;
}

interface SingleAgentOptions {
  /** Its name, beside the caller. With no name or path, one is made up. */
  name?: string | undefined;
  /** Its path, such as review/auth. {rand} becomes 5 random characters. */
  path?: string | undefined;
  /** End turns once it and its descendants have cost this much. Its model must have a price. */
  maxBudgetUsd?: number | undefined;
}

interface TeamOptions {
  /** The team's name, beside the caller. With no name or path, one is made up. */
  name?: string | undefined;
  /** The team's path: its agents are PATH/0, PATH/1 and so on. {rand} is expanded once. */
  path?: string | undefined;
  /** End the turns once they have together cost this much. Their model must have a price. */
  maxBudgetUsd?: number | undefined;
  /** Idempotency key: the same key again redoes only what is unfinished. */
  key?: string | undefined;
  /** The checklist item that follows all these turns. */
  workItem?: number | undefined;
  /** Stop waiting after this long; the work goes on. 0 returns at once. */
  wait?: Duration | undefined;
}

interface RunLimitOptions {
  /** End the run, and its agents, when its command has run this long. */
  timeout?: Duration | undefined;
  /** Refuse to start more agents than this in all, their descendants included. */
  maxAgents?: number | undefined;
  /** End turns once the run's agents have cost this much. */
  maxBudgetUsd?: number | undefined;
}

export interface AgentAdoptInput extends CallOptions {
  /** The provider that has the session. */
  agent: string;
  /** The provider's own id for it. */
  session: string;
  /** Where it works. Default: where the session was begun if the provider records that, else here. */
  cwd?: string | undefined;
  /** Its name, beside the caller. With no name or path, one is made up. */
  name?: string | undefined;
  /** Its path, such as review/auth. {rand} becomes 5 random characters. */
  path?: string | undefined;
  /** Where it runs. auto is herdr if that is ready for the provider, else headless. */
  host?: "auto" | "headless" | "herdr" | "tmux" | undefined;
  /** The provider's name for a model. */
  model?: string | undefined;
  /** The provider's name for a reasoning effort. */
  effort?: string | undefined;
  /** A role: explore or reviewer (they only read and search), edit, tester, or one from config. A denied call fails the turn. */
  profile?: string | undefined;
  /** What it may do. Default: its parent's, else workspace: edit and run commands in its cwd, sandboxed. */
  permissions?: "plan" | "read_only" | "workspace" | "edit" | "bypass" | undefined;
  /** Let it write this folder too. */
  addDir?: string | readonly string[] | undefined;
  /** Let it reach any host. */
  network?: boolean | undefined;
  /** Let it reach just this host, such as example.com or *.example.com. */
  allowHost?: string | readonly string[] | undefined;
  /** Load the project's own hooks, MCP servers and profiles, which run outside the sandbox. */
  trustProject?: boolean | undefined;
  /** Instructions that it gets before any prompt. */
  persona?: string | undefined;
  /** Only these tools: read, search, edit, shell, web, or a tool's own name. */
  allowedTools?: string | readonly string[] | undefined;
  /** End a turn that needs more model requests than this. */
  maxIterations?: number | undefined;
  /** End a turn that uses more tokens than this. */
  maxTokens?: number | undefined;
  /** End turns once it and its descendants have cost this much. Its model must have a price. */
  maxBudgetUsd?: number | undefined;
  /** When it ends: auto after idling, immediate after a completed turn, or never. */
  gc?: "auto" | "immediate" | "never" | undefined;
  /** Under bypass: leave what it starts, such as a dev server, running until it ends. gc then defaults to auto. */
  keepProcesses?: boolean | undefined;
  /** A title for people. */
  label?: string | undefined;
  /** Let it outlive the agent or run that starts it. */
  detach?: boolean | undefined;
  /** Give it a git worktree and branch of its own. `orcr agent land` merges its work. */
  worktree?: boolean | undefined;
  /** The branch, tag or commit that its worktree starts from. Default: HEAD. */
  base?: string | undefined;
  /** A shell command that readies its worktree before the first turn, such as npm ci. It runs outside the sandbox. */
  setup?: string | undefined;
  /** A file of {"mcpServers": {…}} to add, for it and its descendants. */
  mcpConfig?: string | Record<string, unknown> | undefined;
  /** End each turn, and the agent, after running this long. */
  timeout?: Duration | undefined;
  /** PROVIDER[:MODEL],… that take over in turn at a usage limit, a failed login or a lasting outage. none lifts a default. */
  fallback?: string | readonly string[] | undefined;
  /** Set NAME=VALUE for the agent, over the caller's environment. */
  env?: string | readonly string[] | undefined;
  /** Idempotency key: the same key again returns the same agent. */
  key?: string | undefined;
}

export interface AgentAnswerInput extends CallOptions, PromptOptions {
  /** A path, a UUID or the first 8 or more digits of one, or a pattern with one match. */
  target: string;
  /** A JSON object of answers by question id; a list where several are allowed. */
  answers?: string | Record<string, unknown> | undefined;
  /** Approve the tool call. */
  allow?: boolean | undefined;
  /** Refuse the tool call. The turn goes on without it, or under a profile fails. */
  deny?: boolean | undefined;
  /** Idempotency key: the same key again joins this turn, replays it if it completed, and else redoes it. `agent export` takes keys to another machine. */
  key?: string | undefined;
  /** Stop waiting after this long; the work goes on. 0 returns at once. */
  wait?: Duration | undefined;
  /** Exit 9 if the turn stops for input. schema and check imply it. */
  failBlocked?: boolean | undefined;
}

export interface AgentAskInput<Output = unknown> extends CallOptions, PromptOptions, TurnOptions, AgentOptions, NewAgentOptions, TaskOptions<Output>, RightsOptions, RoleOptions, SingleTurnOptions, SingleAgentOptions {
  /** Stop waiting after this long; the work goes on. 0 returns at once. */
  wait?: Duration | undefined;
  /** Exit 9 if the turn stops for input. schema and check imply it. */
  failBlocked?: boolean | undefined;
}

export interface AgentDiffInput extends CallOptions {
  /** A path, a UUID or the first 8 or more digits of one, or a pattern with one match. */
  target: string;
  /** Only this turn. Default: all. */
  turn?: number | undefined;
  /** Leave the patch out. */
  stat?: boolean | undefined;
}

export interface AgentExportInput extends CallOptions {
  /** Paths, UUIDs or patterns: * is one segment, ** any number. */
  target: string | readonly string[];
  /** The file to write. It replaces only an earlier export. */
  out: string;
  /** Leave out the provider's sessions. The turns can then be replayed, but not resumed. */
  withoutSession?: boolean | undefined;
}

export interface AgentForkInput<Output = unknown> extends CallOptions, PromptOptions, TurnOptions, AgentOptions, TaskOptions<Output>, RightsOptions, SingleTurnOptions, SingleAgentOptions {
  /** A path, a UUID or the first 8 or more digits of one, or a pattern with one match. */
  target: string;
  /** Stop waiting after this long; the work goes on. 0 returns at once. */
  wait?: Duration | undefined;
  /** Exit 9 if the turn stops for input. schema and check imply it. */
  failBlocked?: boolean | undefined;
}

export interface AgentImportInput extends CallOptions {
  /** What `agent export` wrote. - reads it from stdin. */
  file: string;
  /** Also make the agents' changes to the files here. */
  apply?: boolean | undefined;
  /** Like path, beside the caller. */
  name?: string | undefined;
  /** Another path for the agent, or another directory for several. */
  path?: string | undefined;
  /** The provider, if it has another name here. */
  agent?: string | undefined;
  /** Where they all work. Default: here, or the same subfolder as before. */
  cwd?: string | undefined;
  /** Where it runs. auto is herdr if that is ready for the provider, else headless. */
  host?: "auto" | "headless" | "herdr" | "tmux" | undefined;
  /** The provider's name for a model. */
  model?: string | undefined;
  /** The provider's name for a reasoning effort. */
  effort?: string | undefined;
  /** A role: explore or reviewer (they only read and search), edit, tester, or one from config. A denied call fails the turn. */
  profile?: string | undefined;
  /** What it may do. Default: its parent's, else workspace: edit and run commands in its cwd, sandboxed. */
  permissions?: "plan" | "read_only" | "workspace" | "edit" | "bypass" | undefined;
  /** Let it write this folder too. */
  addDir?: string | readonly string[] | undefined;
  /** Let it reach any host. */
  network?: boolean | undefined;
  /** Let it reach just this host, such as example.com or *.example.com. */
  allowHost?: string | readonly string[] | undefined;
  /** Load the project's own hooks, MCP servers and profiles, which run outside the sandbox. */
  trustProject?: boolean | undefined;
  /** Only these tools: read, search, edit, shell, web, or a tool's own name. */
  allowedTools?: string | readonly string[] | undefined;
  /** End a turn that needs more model requests than this. */
  maxIterations?: number | undefined;
  /** End a turn that uses more tokens than this. */
  maxTokens?: number | undefined;
  /** End turns once it and its descendants have cost this much. Its model must have a price. */
  maxBudgetUsd?: number | undefined;
  /** When it ends: auto after idling, immediate after a completed turn, or never. */
  gc?: "auto" | "immediate" | "never" | undefined;
  /** Under bypass: leave what it starts, such as a dev server, running until it ends. gc then defaults to auto. */
  keepProcesses?: boolean | undefined;
  /** A title for people. */
  label?: string | undefined;
  /** Let it outlive the agent or run that starts it. */
  detach?: boolean | undefined;
  /** Give each a worktree. Default: those that had one get a new one. */
  worktree?: boolean | undefined;
  /** The branch, tag or commit that its worktree starts from. Default: HEAD. */
  base?: string | undefined;
  /** A shell command that readies its worktree before the first turn, such as npm ci. It runs outside the sandbox. */
  setup?: string | undefined;
  /** A file of {"mcpServers": {…}} to add, for it and its descendants. */
  mcpConfig?: string | Record<string, unknown> | undefined;
  /** PROVIDER[:MODEL],… that take over in turn at a usage limit, a failed login or a lasting outage. none lifts a default. */
  fallback?: string | readonly string[] | undefined;
  /** Set NAME=VALUE for the agent, over the caller's environment. */
  env?: string | readonly string[] | undefined;
}

export interface AgentInspectInput extends CallOptions {
  /** A path, a UUID or the first 8 or more digits of one, or a pattern with one match. */
  target: string;
  /** Only the events after this seq. */
  since?: number | undefined;
  /** Wait until the turn has blocked or ended, or has ended. */
  waitFor?: "blocked" | "done" | undefined;
  /** Stop waiting after this long; the work goes on. 0 returns at once. */
  wait?: Duration | undefined;
  /** The same as wait. */
  timeout?: Duration | undefined;
}

export interface AgentInterruptInput extends CallOptions {
  /** A path, a UUID or the first 8 or more digits of one, or a pattern with one match. */
  target: string;
}

export interface AgentKillInput extends CallOptions {
  /** Paths, UUIDs or patterns: * is one segment, ** any number. */
  target: string | readonly string[];
}

export interface AgentLandInput extends CallOptions {
  /** Paths, UUIDs or patterns: * is one segment, ** any number. */
  target: string | readonly string[];
  /** The branch. Default: that of the checkout which the worktree was made from. */
  into?: string | undefined;
  /** Add one commit for each, and no merge. */
  squash?: boolean | undefined;
  /** The commit message. Default: the first line of its prompt. */
  message?: string | undefined;
  /** A shell command that must exit 0 on the merged result before the branch moves. A sandboxed agent can't give one, and runs its tests itself. */
  check?: string | undefined;
  /** Send a conflict or a failed check back to the agent, and try again. */
  resolve?: boolean | undefined;
  /** How often resolve does so for each. Default 2. */
  retries?: number | undefined;
}

export interface AgentLogsInput extends CallOptions {
  /** A path, a UUID or the first 8 or more digits of one, or a pattern with one match. */
  target: string;
  /** Only the last N messages. */
  tail?: number | undefined;
  /** Only the newest final answer, once the transcript has caught up with it. */
  lastResponse?: boolean | undefined;
  /** Instead, the text that its pane shows now. */
  screen?: boolean | undefined;
  /** Stop following after this long; the work goes on. */
  wait?: Duration | undefined;
}

export interface AgentLsInput extends CallOptions {
  /** A path or pattern: * is one segment, ** any number. */
  pattern?: string | undefined;
  /** Include those that have ended. */
  all?: boolean | undefined;
  /** Then list those that a host sees in your own sessions, under unmanaged/. */
  unmanaged?: boolean | undefined;
  /** Only those with one of these statuses. */
  status?: "queued" | "starting" | "working" | "blocked" | "idle" | "parked" | "ended" | "lost" | readonly ("queued" | "starting" | "working" | "blocked" | "idle" | "parked" | "ended" | "lost")[] | undefined;
  /** Only those whose newest turn has an error, other than a kill or an interrupt. */
  failed?: boolean | undefined;
  /** Only those that were at work after this time, or within this long, such as 12h. */
  since?: string | undefined;
  /** Only those of this provider. */
  agent?: string | undefined;
  /** Only those that this agent started. */
  parent?: string | undefined;
  /** At most this many. Default: every live one, or 1000 with ended ones. */
  limit?: number | undefined;
}

export interface AgentModeInput extends CallOptions {
  /** A path or pattern: * is one segment, ** any number. */
  pattern: string;
  /** The new permissions. */
  mode: "plan" | "read_only" | "workspace" | "edit" | "bypass";
}

export interface AgentResumeInput<Output = unknown> extends CallOptions, PromptOptions, TurnOptions, TaskOptions<Output>, SingleTurnOptions {
  /** A path, a UUID or the first 8 or more digits of one, or a pattern with one match. */
  target: string;
  /** Go on although its last turn failed, timed out, was killed or was lost. */
  recover?: boolean | undefined;
  /** Stop waiting after this long; the work goes on. 0 returns at once. */
  wait?: Duration | undefined;
  /** Exit 9 if the turn stops for input. schema and check imply it. */
  failBlocked?: boolean | undefined;
}

export interface AgentRmInput extends CallOptions {
  /** Paths, UUIDs or patterns: * is one segment, ** any number. */
  target: string | readonly string[];
  /** Delete their worktrees and branches too, with any work in them. */
  force?: boolean | undefined;
}

export interface AgentRunInput<Output = unknown> extends CallOptions, PromptOptions, TurnOptions, AgentOptions, NewAgentOptions, TaskOptions<Output>, RightsOptions, RoleOptions, SingleTurnOptions, SingleAgentOptions {}

export interface AgentSendInput extends CallOptions, PromptOptions {
  /** A path, a UUID or the first 8 or more digits of one, or a pattern with one match. */
  target: string;
  /** Join the running turn, waiting up to 10 s to learn if it did. If the turn ends first, the message starts the next. */
  now?: boolean | undefined;
  /** Wait this long for room in a full mailbox. */
  wait?: Duration | undefined;
  /** Idempotency key: the same key again sends nothing. */
  key?: string | undefined;
  /** Let the provider read the prompt as one of its slash commands. */
  raw?: boolean | undefined;
}

export interface AgentUndoInput extends CallOptions {
  /** A path, a UUID or the first 8 or more digits of one, or a pattern with one match. */
  target: string;
  /** This turn and all since. */
  turn?: number | undefined;
  /** Put back what was undone, or is gone. */
  redo?: boolean | undefined;
}

export interface AgentWaitInput extends CallOptions {
  /** Paths, UUIDs or patterns: * is one segment, ** any number. */
  target: string | readonly string[];
  /** Return as soon as one has, with those that have. */
  any?: boolean | undefined;
  /** Skip what this caller has already received. With nothing left, turns is empty. */
  new?: boolean | undefined;
  /** Also wait until all their descendants are quiet. */
  tree?: boolean | undefined;
  /** That turn of each agent, not its newest. */
  turn?: number | undefined;
  /** Stop waiting after this long; the work goes on. 0 returns at once. */
  wait?: Duration | undefined;
  /** Exit 9 if the turn stops for input. schema and check imply it. */
  failBlocked?: boolean | undefined;
  /** The same as wait. */
  timeout?: Duration | undefined;
}

export interface ConfigGetInput extends CallOptions {
  /** A key, with dots between its parts, or a group of keys such as profiles.reviewer. */
  key: string;
  /** Look only in the project's .orcr/config.json. */
  project?: boolean | undefined;
}

export interface ConfigLsInput extends CallOptions {
  /** List only what the project's .orcr/config.json sets. */
  project?: boolean | undefined;
}

export interface ConfigSetInput extends CallOptions {
  /** A key, with dots between its parts, as in providers.codex.model. */
  key: string;
  /** Text, a number, or JSON for a list or a group of keys. */
  value: string | number | unknown[] | Record<string, unknown>;
  /** Edit the project's .orcr/config.json rather than your own. */
  project?: boolean | undefined;
}

export interface ConfigUnsetInput extends CallOptions {
  /** A key, with dots between its parts, as in providers.codex.model. */
  key: string;
  /** Edit the project's .orcr/config.json rather than your own. */
  project?: boolean | undefined;
}

export interface ContractInput extends CallOptions {
  /** Give only this verb, with its parameters and examples. */
  verb?: string | undefined;
  /** Give only this schema: envelope, event, manifest, config, or a kind of result. */
  schema?: string | undefined;
  /** Include every verb's parameters and examples, and every schema. */
  full?: boolean | undefined;
}

export interface EventsInput extends CallOptions {
  /** A path or pattern: * is one segment, ** any number. */
  pattern?: string | undefined;
  /** Only the events after this cursor. */
  since?: number | undefined;
  /** At most this many. Default 1000. */
  limit?: number | undefined;
  /** Wait up to this long for an event, if there is none yet. Running out is no error. */
  wait?: Duration | undefined;
}

export interface FanoutInput<Output = unknown> extends CallOptions, PromptOptions, TurnOptions, AgentOptions, NewAgentOptions, TaskOptions<Output>, RightsOptions, RoleOptions, TeamOptions {
  /** A file of lines, CSV, JSON, YAML or Markdown, - for stdin, or a JSON array itself. */
  items: string | unknown[];
  /** How to read them, if their looks don't say. A table has a header, and rows have none. */
  itemsFormat?: "lines" | "table" | "rows" | "json" | "jsonl" | "yaml" | undefined;
  /** Run at most this many at once. max_live applies too. */
  concurrency?: number | undefined;
  /** Interrupt the rest as soon as one turn fails or blocks. */
  failFast?: boolean | undefined;
  /** Succeed when there are no items. */
  allowEmpty?: boolean | undefined;
}

export interface InboxInput extends CallOptions {
  /** Only the messages from these senders. */
  pattern?: string | undefined;
  /** Leave them unread. */
  peek?: boolean | undefined;
  /** Wait up to this long for a message, if there is none yet. */
  wait?: Duration | undefined;
}

export interface LoopCreateInput extends CallOptions, RunLimitOptions {
  /** The loop's name. A run's path is NAME/rXXXXX. */
  name: string;
  /** Five fields, or six with seconds first, or a name such as @daily. */
  cron?: string | undefined;
  /** The program and its arguments. No shell reads them. */
  command: string | readonly string[];
  /** Run once, at a time such as 2031-05-01T09:00, or after a delay such as 90m. */
  onceAt?: string | undefined;
  /** The schedule's time zone, such as Europe/Berlin. Default: this machine's. */
  tz?: string | undefined;
  /** When a run is still going: skip the time (default), or queue one run. */
  overlap?: "skip" | "queue" | undefined;
  /** Where the command runs. Default: here. */
  cwd?: string | undefined;
  /** A dotenv file, read afresh for each run, over this environment. */
  envFile?: string | undefined;
}

export interface LoopLogsInput extends CallOptions {
  /** The loop's name. */
  name: string;
  /** Only the last N lines. */
  tail?: number | undefined;
  /** Stop following after this long; the work goes on. */
  wait?: Duration | undefined;
}

export interface LoopLsInput extends CallOptions {}

export interface LoopPauseInput extends CallOptions {
  /** The loop's name. */
  name: string;
}

export interface LoopResumeInput extends CallOptions {
  /** The loop's name. */
  name: string;
}

export interface LoopRmInput extends CallOptions {
  /** The loop's name. */
  name: string;
}

export interface LoopRunLsInput extends CallOptions {
  /** The loop's name. */
  name: string;
  /** Only those with these statuses. */
  status?: "queued" | "running" | "paused" | "completed" | "failed" | "timed_out" | "lost" | "stopped" | readonly ("queued" | "running" | "paused" | "completed" | "failed" | "timed_out" | "lost" | "stopped")[] | undefined;
  /** At most this many. Default 50. */
  limit?: number | undefined;
  /** No limit. */
  all?: boolean | undefined;
}

export interface LoopRunStartInput extends CallOptions {
  /** The loop's name. */
  name: string;
  /** Wait this long for the run. */
  wait?: Duration | undefined;
}

export interface LoopRunStopInput extends CallOptions {
  /** The loop's name, or the path or UUID of one run. */
  target: string;
}

export interface ProvidersInput extends CallOptions {
  /** Only this provider. */
  name?: string | undefined;
  /** Ask the CLIs again. */
  refresh?: boolean | undefined;
}

export interface PruneInput extends CallOptions {
  /** How long ago it must have ended, such as 30d. An m is a minute. */
  olderThan: Duration;
  /** Delete nothing, and report what would be deleted. */
  dryRun?: boolean | undefined;
}

export interface ServerStatusInput extends CallOptions {
  /** Fail if a host doesn't answer, or its API differs from what orcr relies on. Also check each provider's login. */
  check?: boolean | undefined;
  /** Run turns with the mock on each installed host, in a temporary home and session, and fail if any check does. */
  selfTest?: boolean | undefined;
}

export interface SkillInput extends CallOptions {}

export interface SkillInstallInput extends CallOptions {
  /** Install it in this directory, to be committed, instead of in your home. */
  project?: boolean | undefined;
}

export interface StatusInput extends CallOptions {
  /** Fail if a host doesn't answer, or its API differs from what orcr relies on. Also check each provider's login. */
  check?: boolean | undefined;
  /** Run turns with the mock on each installed host, in a temporary home and session, and fail if any check does. */
  selfTest?: boolean | undefined;
}

export interface TickInput extends CallOptions {
  /** Have the system's scheduler run it each minute, for this ORCR_HOME. */
  install?: boolean | undefined;
  /** Undo install. */
  uninstall?: boolean | undefined;
  /** Show what install would write, and install nothing. */
  print?: boolean | undefined;
  /** The one to use for those. Default: the first that is there. */
  scheduler?: "launchd" | "systemd" | "cron" | undefined;
}

export interface TopInput extends CallOptions {
  /** A path, with all below it, or a pattern: * is one segment, ** any number. */
  pattern?: string | undefined;
  /** Also show what ended longer ago, up to 1000. */
  all?: boolean | undefined;
  /** Print the tree as text and exit. */
  once?: boolean | undefined;
}

export interface TraceInput extends CallOptions {
  /** A run or an agent, by path or UUID; a workflow's name, for its newest run; or a pattern of agents. */
  target: string;
  /** Include prompts, answers, error messages, and the input and output of tools. */
  content?: boolean | undefined;
  /** Give the spans that have ended as the body of an OTLP/HTTP request. */
  otlp?: boolean | undefined;
}

export interface UsageInput extends CallOptions {
  /** A path or pattern: * is one segment, ** any number. */
  pattern?: string | undefined;
  /** From this time, such as 2031-05-01T09:00, or this long ago, such as 24h. */
  since?: string | undefined;
  /** Up to this time, or this long ago. A date means the start of that day. */
  until?: string | undefined;
  /** What to group by. Default: provider. */
  by?: "provider" | "model" | "path" | "day" | undefined;
}

export interface VerifyInput extends CallOptions, PromptOptions, TurnOptions, AgentOptions, NewAgentOptions, TeamOptions {
  /** How many. Default: 3, or one a provider if that is more. */
  skeptics?: number | undefined;
  /** The providers, such as claude,codex, which the skeptics take in turn. */
  agent?: string | readonly string[] | undefined;
}

export interface WorkAddInput extends CallOptions {
  /** What is to be done. */
  title: string;
  /** More about it. */
  note?: string | undefined;
}

export interface WorkLsInput extends CallOptions {
  /** Whose checklist: a run's path, an agent's directory, or /. Default: the caller's. */
  scope?: string | undefined;
  /** Also list those of the scopes below it. */
  all?: boolean | undefined;
  /** Only items with one of these statuses. */
  status?: "pending" | "in_progress" | "completed" | "blocked" | readonly ("pending" | "in_progress" | "completed" | "blocked")[] | undefined;
}

export interface WorkRmInput extends CallOptions {
  /** The items' ids. */
  id: number | readonly number[];
}

export interface WorkSetInput extends CallOptions {
  /** The item's id, from `work add` or `work ls`. */
  id: number;
  /** Its new status. */
  status?: "pending" | "in_progress" | "completed" | "blocked" | undefined;
  /** Its new title. */
  title?: string | undefined;
  /** Its new note. */
  note?: string | undefined;
}

export interface WorkflowInspectInput extends CallOptions {
  /** A run's path or UUID, or a workflow's or a loop's name for its newest run. */
  run: string;
}

export interface WorkflowLogsInput extends CallOptions {
  /** A run's path or UUID, or a workflow's or a loop's name for its newest run. */
  run: string;
  /** Only the last N lines. */
  tail?: number | undefined;
  /** Stop following after this long; the work goes on. */
  wait?: Duration | undefined;
}

export interface WorkflowLsInput extends CallOptions {
  /** A workflow's name, a run's path, or a pattern of either. */
  pattern?: string | undefined;
  /** Only those with these statuses. */
  status?: "queued" | "running" | "paused" | "completed" | "failed" | "timed_out" | "lost" | "stopped" | readonly ("queued" | "running" | "paused" | "completed" | "failed" | "timed_out" | "lost" | "stopped")[] | undefined;
  /** At most this many. Default 50. */
  limit?: number | undefined;
  /** No limit. */
  all?: boolean | undefined;
}

export interface WorkflowPauseInput extends CallOptions {
  /** A run's path or UUID, or a workflow's or a loop's name for its newest run. */
  run: string;
}

export interface WorkflowResumeInput extends CallOptions, RunLimitOptions {
  /** A run's path or UUID, or a workflow's or a loop's name for its newest run. */
  run: string;
  /** Return at once. */
  detach?: boolean | undefined;
  /** Stop waiting after this long; the work goes on. 0 returns at once. */
  wait?: Duration | undefined;
}

export interface WorkflowRunInput extends CallOptions, RunLimitOptions {
  /** The workflow's name. The run's path is NAME/rXXXXX. */
  name: string;
  /** The program and its arguments. No shell reads them. */
  command?: string | readonly string[] | undefined;
  /** An argument to add, as for a saved workflow. */
  arg?: string | readonly string[] | undefined;
  /** Where the command runs. Default: here. */
  cwd?: string | undefined;
  /** Idempotency key: the same key again joins, replays or resumes this run. */
  key?: string | undefined;
  /** Return at once, and let it outlive the agent or run that starts it. */
  detach?: boolean | undefined;
  /** Stop waiting after this long; the work goes on. 0 returns at once. */
  wait?: Duration | undefined;
}

export interface WorkflowStopInput extends CallOptions {
  /** A run's path or UUID, or a workflow's or a loop's name for its newest run. */
  run: string;
}

export interface WorkflowWaitInput extends CallOptions {
  /** A run's path or UUID, or a workflow's or a loop's name for its newest run. */
  run: string;
  /** Stop waiting after this long; the work goes on. 0 returns at once. */
  wait?: Duration | undefined;
  /** The same as wait. */
  timeout?: Duration | undefined;
}

export interface AgentResult<Output = unknown> extends AgentHandle<Output> {
  agent: Agent;
  turn_number: number | null;
  /** Whether --key found the turn, so that nothing new was started. */
  replayed: boolean;
  /** For `tmux -S`, once its pane has opened. Null on any other host. */
  tmux_socket: string | null;
}

export interface Turn<Output = unknown> {
  agent: Agent;
  turn_number: number;
  status: "queued" | "running" | "blocked" | "completed" | "failed" | "interrupted" | "killed" | "timed_out" | "lost";
  /** The final answer, whole. While background commands are awaited, the one so far. */
  text: string | null;
  /** With --schema: the parsed and validated answer. Otherwise null. */
  output: Output;
  blocked: Blocked | null;
  error: Failure | null;
  /** What it did to the files in its cwd. Null while that is not known. */
  changes: {
    /** Sorted by path. */
    files: ({
      /** Relative to the agent's cwd. */
      path: string;
      status: "added" | "modified" | "deleted" | "renamed";
      /** What a renamed file was called. */
      old_path: string | null;
      /** Lines. Null for a binary file. */
      additions: number | null;
      deletions: number | null;
    })[];
    additions: number;
    deletions: number;
    /** Whether another agent that may write, and is no descendant, worked there meanwhile. */
    shared: boolean;
  } | null;
  /** The paths in changes, and what the provider's edit tools changed where those don't tell. */
  files_changed: string[];
  denied: {
    tool: string;
    input: unknown;
  }[];
  /** What the agent had left running, and orcr ended with the turn. Null while that is not known. */
  stopped_processes: {
    pid: number;
    command: string;
  }[] | null;
  /** The model that answered, on the provider's word. It may have fallen back. */
  model: string | null;
  /** Did the provider take the prompt? */
  delivery: "not_sent" | "unknown" | "confirmed";
  /** What the provider said. */
  native_status: "completed" | "failed" | "interrupted" | "unknown";
  /** What the caller's checks said. */
  semantic_outcome: "unknown" | "validated" | "rejected";
  /** Null until the session is verified. */
  continuity: "new" | "verified" | "forked" | null;
  origin: "caller" | "mail" | "person";
  /** Whether --key found this turn, so that nothing new was started. */
  replayed: boolean;
  /** How often a missed check was sent back. */
  retries: number;
  /** How often it waited for a usage limit to lift. */
  limit_waits: number;
  /** How often it went on after a transient failure. */
  transient_retries: number;
  /** The providers that gave it up under --fallback, in order. */
  fallbacks: ({
    provider: string;
    /** An ended agent that keeps the session, for agent inspect, logs and fork. */
    agent_id: string;
    /** The error that it gave up with. */
    code: "internal" | "usage" | "invalid_input" | "config_invalid" | "ambiguous" | "unsupported" | "agent_failed" | "agent_stopped" | "agent_lost" | "continuity_unverified" | "transcript_unavailable" | "output_invalid" | "run_failed" | "invalid_state" | "path_in_use" | "key_conflict" | "merge_conflict" | "timeout" | "not_found" | "integration_missing" | "host_unavailable" | "protocol_mismatch" | "store_unavailable" | "login_required" | "limit_exceeded" | "rate_limited" | "mailbox_full" | "not_permitted" | "blocked" | "interrupted";
  })[];
  usage: Usage;
  timing: {
    /** From the request to getting a slot. */
    queued_ms: number | null;
    /** From then to the provider taking the prompt. */
    startup_ms: number | null;
    /** From getting a slot to settling or blocking. */
    wall_ms: number | null;
  };
  created_at: string;
  ended_at: string | null;
}

export interface DiffResult {
  agent: Agent;
  /** The turns whose changes it has. */
  turns: number[];
  changes: {
    /** Sorted by path. */
    files: ({
      /** Relative to the agent's cwd. */
      path: string;
      status: "added" | "modified" | "deleted" | "renamed";
      /** What a renamed file was called. */
      old_path: string | null;
      /** Lines. Null for a binary file. */
      additions: number | null;
      deletions: number | null;
    })[];
    additions: number;
    deletions: number;
    /** Whether another agent that may write, and is no descendant, worked there meanwhile. */
    shared: boolean;
  };
  /** For `git apply`. Null with --stat. */
  patch: string | null;
  /** The names of the secrets in the patch, which is exact and so not redacted. */
  secrets: string[];
}

export interface ExportResult {
  file: string;
  bytes: number;
  agents: Agent[];
}

export interface ImportResult {
  /** All that the file has. */
  agents: Agent[];
  /** The ids of those that were not here already. */
  imported: string[];
}

export interface InspectionResult<Output = unknown> {
  agent: Agent;
  turn: Turn<Output> | null;
  events: AgentEvent[];
}

export interface AgentsResult {
  agents: Agent[];
}

export interface LandingsResult {
  landings: ({
    id: string;
    path: string;
    status: "landed" | "empty" | "conflict" | "rejected";
    /** The branch, or HEAD for a checkout that is on none. */
    into: string;
    /** Where it moved the branch to. Null unless it landed. */
    commit: string | null;
    /** Paths from the top of the repository. */
    conflicts: string[];
    /** Why it did not land. */
    reason: string | null;
    /** How often --resolve sent it back to the agent. */
    retries: number;
  })[];
}

export interface TranscriptResult {
  agent: Agent;
  /** The provider's file, if it keeps one. */
  path: string | null;
  /** Oldest first. */
  messages: ({
    role: "user" | "assistant" | "tool";
    at: string | null;
    /** For the tool role: the tool's output, clipped. */
    text: string;
    tool_calls: {
      id: string;
      name: string;
      input: unknown;
    }[];
    /** For the tool role: the call that this answers. */
    tool_call_id: string | null;
    /** The tokens of the model request that wrote this message. */
    usage: Usage | null;
  })[];
  /** How many earlier messages are left out. Null with --last-response or --screen. */
  omitted: number | null;
  /** With --last-response: the final answer. With --screen: the screen. */
  text: string | null;
}

export interface MessageResult {
  /** The recipient's mail events say what becomes of it later. */
  id: number;
  from: string;
  to: string;
  /** queued waits for the recipient's next turn; inbox is mail for main or a run. */
  disposition: "started_turn" | "joined_turn" | "queued" | "inbox";
  /** Whether the provider had taken it when this verb returned. */
  delivery: "not_sent" | "unknown" | "confirmed";
  /** The turn that has it, if one has yet. */
  turn_number: number | null;
  replayed: boolean;
  agent: Agent | null;
}

export interface UndoResult {
  agent: Agent;
  redo: boolean;
  /** Those whose changes were taken back, or put back. */
  turns: number[];
  /** What this call did to the files. */
  files: ({
    /** Relative to the agent's cwd. */
    path: string;
    status: "added" | "modified" | "deleted" | "renamed";
    /** What a renamed file was called. */
    old_path: string | null;
    /** Lines. Null for a binary file. */
    additions: number | null;
    deletions: number | null;
  })[];
}

export interface TurnsResult<Output = unknown> {
  turns: Turn<Output>[];
  /** Of these turns; with --tree, of all turns of these agents and their descendants. */
  usage: {
    /** Includes the cached ones. */
    input_tokens: number | null;
    cached_input_tokens: number | null;
    output_tokens: number | null;
    /** As far as it is known. It is the whole cost only if unpriced_turns is 0. */
    cost_usd: number | null;
    /** How many turns have a cost that cost_usd lacks, wholly or in part. */
    unpriced_turns: number;
  };
}

export interface SettingResult {
  key: string;
  /** As it is written; null if nothing sets it. */
  value: unknown;
  /** Where the value comes from. */
  source: "default" | "user" | "project" | null;
  /** The file that sets it. */
  file: string | null;
}

export interface SettingsResult {
  settings: ({
    key: string;
    /** As it is written; null if nothing sets it. */
    value: unknown;
    /** Where the value comes from. */
    source: "default" | "user" | "project" | null;
    /** The file that sets it. */
    file: string | null;
  })[];
}

export interface ContractResult {
  verbs: ({
    name: string;
    usage: string;
    summary: string;
    /** The usual kind of its result. Null if it prints no envelope. */
    kind: string | null;
    flags: string[];
    /** Besides common_errors. */
    errors: string[];
    /** With --verb or --full. */
    reference: {
      details: string | null;
      kinds: string[];
      parameters: ({
        /** The flag, or the argument's name in the usage. */
        name: string;
        short: string | null;
        type: "boolean" | "number" | "duration" | "string";
        choices: string[] | null;
        required: boolean;
        repeatable: boolean;
        description: string;
      })[];
      examples: {
        what: string;
        command: string;
      }[];
    } | null;
  })[];
  /** Those that any verb can have. */
  common_errors: string[];
  /** By error code. interrupted is 143 after SIGTERM. */
  exit_codes: Record<string, number>;
  variables: Record<string, string>;
  limits: Record<string, number>;
  notes: string[];
  schemas: {
    /** What --schema takes. */
    names: string[];
    /** Those of a turn; with --full, every output. */
    definitions: Record<string, unknown>;
  };
  version: string;
}

export interface VerbResult {
  verb: {
    name: string;
    usage: string;
    summary: string;
    /** The usual kind of its result. Null if it prints no envelope. */
    kind: string | null;
    flags: string[];
    /** Besides common_errors. */
    errors: string[];
    /** With --verb or --full. */
    reference: {
      details: string | null;
      kinds: string[];
      parameters: ({
        /** The flag, or the argument's name in the usage. */
        name: string;
        short: string | null;
        type: "boolean" | "number" | "duration" | "string";
        choices: string[] | null;
        required: boolean;
        repeatable: boolean;
        description: string;
      })[];
      examples: {
        what: string;
        command: string;
      }[];
    } | null;
  };
}

export interface SchemaResult {
  name: string;
  schema: Record<string, unknown>;
}

export interface EventsResult {
  /** Empty with --follow, which has streamed them. */
  events: AgentEvent[];
  /** Pass it as --since to get what comes next. */
  cursor: number;
}

export interface FanoutResult<Output = unknown> {
  /** Its agents are at <path>/<index>. */
  path: string;
  items: {
    index: number;
    item: unknown;
    turn: Turn<Output>;
  }[];
  totals: {
    total: number;
    completed: number;
    /** Failed, timed out or lost. */
    failed: number;
    blocked: number;
    /** Interrupted or killed. */
    stopped: number;
    /** Still queued or running. */
    unfinished: number;
  };
  /** Of these turns. */
  usage: {
    /** Includes the cached ones. */
    input_tokens: number | null;
    cached_input_tokens: number | null;
    output_tokens: number | null;
    /** As far as it is known. It is the whole cost only if unpriced_turns is 0. */
    cost_usd: number | null;
    /** How many turns have a cost that cost_usd lacks, wholly or in part. */
    unpriced_turns: number;
  };
  /** Whether --key found every turn, so that nothing new was started. */
  replayed: boolean;
}

export interface InboxResult {
  messages: ({
    id: number;
    /** A notice reports a child's turn. */
    kind: "mail" | "notice";
    from: string;
    from_id: string | null;
    text: string;
    sent_at: string;
  })[];
  /** Whether a resumed run was given what it had read at this point before. */
  replayed: boolean;
}

export interface LoopResult {
  loop: Loop;
}

export interface LogResult {
  /** Those that the text is from, oldest first. */
  runs: Run[];
  text: string;
  /** Whether there is more before it. */
  truncated: boolean;
}

export interface LoopsResult {
  loops: Loop[];
}

export interface RunsResult {
  runs: Run[];
}

export interface RunResult {
  run: Run;
  steps: ({
    number: number;
    kind: "turn" | "message" | "answer" | "agent" | "run";
    /** Its --key, if it was given one. */
    key: string | null;
    /** Its turn's, or its run's. */
    status: "queued" | "running" | "blocked" | "completed" | "failed" | "interrupted" | "killed" | "timed_out" | "lost" | "paused" | "stopped";
    /** Whether the newest execution has come to it. */
    reached: boolean;
    /** Its agent's, or its run's. Null for mail to the root caller. */
    id: string | null;
    path: string;
    turn_number: number | null;
    /** The start of its prompt. */
    task: string | null;
    error: Failure | null;
  })[];
  /** What the command printed, once it has stopped. Null if over 1 MB. */
  stdout: string | null;
  /** Whether --key found the run, so that nothing was started. */
  replayed: boolean;
}

export interface ProvidersResult {
  providers: Manifest[];
}

export interface PruningResult {
  dry_run: boolean;
  cutoff: string;
  /** Those that were deleted, or would be. */
  agents: {
    id: string;
    path: string;
  }[];
  runs: {
    id: string;
    path: string;
  }[];
  /** Old enough, but still needed. */
  kept: ({
    id: string;
    path: string;
    reason: "run" | "descendant" | "worktree" | "processes";
  })[];
}

export interface StatusResult {
  version: string;
  home: string;
  store: {
    path: string;
    version: number;
  };
  caller: {
    id: string | null;
    path: string;
    scope: string;
    sandboxed: boolean;
  };
  /** Agents by status. */
  counts: Record<string, number>;
  slots: {
    used: number;
    max: number;
  };
  next_deadline: string | null;
  /** Whether each is installed. */
  providers: Record<string, boolean>;
  /** The mode of an agent that is given none. */
  default_permissions: "plan" | "read_only" | "workspace" | "edit" | "bypass";
  /** For each installed provider: whether its commands run in a sandbox. If not, workspace refuses them. */
  sandboxes: Record<string, boolean>;
  /** Where a new agent of the default provider runs, unless its request needs headless. */
  default_host: "headless" | "herdr" | "tmux";
  /** The pane hosts. Headless needs nothing. */
  hosts: Record<string, {
    installed: boolean;
    program: string | null;
    version: string | null;
    /** The one that orcr owns. */
    session: string;
    /** For `tmux -S`. Null for herdr, where the session's name is enough. */
    socket: string | null;
    /** Whether that session is. */
    running: boolean | null;
    /** Labelled with a path, but no agent's. Never touched. */
    orphan_panes: ({
      id: string;
      workspace: string;
      label: string | null;
    })[] | null;
    /** Not labelled with a path. Never touched. */
    unmarked_panes: ({
      id: string;
      workspace: string;
      label: string | null;
    })[] | null;
    /** With --check: how it differs from what orcr relies on. */
    drift: string[] | null;
    /** Why some of this is null. */
    error: Failure | null;
  }>;
  /** For each provider: whether orcr can drive its TUI, and whether a host has the integration it needs. */
  integrations: Record<string, Record<string, boolean | null>>;
  /** What is missing, and how to mend it. */
  advice: {
    problem: string;
    fix: string;
  }[];
  /** Null without --self-test. */
  self_test: {
    system: string;
    node: string;
    checks: ({
      host: "headless" | "herdr" | "tmux";
      name: string;
      /** Those after a host's first failure are skipped. */
      status: "passed" | "failed" | "skipped";
      duration_ms: number | null;
      problem: string | null;
    })[];
  } | null;
}

export interface SkillResult {
  name: string;
  /** The file within orcr's package. */
  path: string;
  /** SKILL.md, in the Agent Skills format. */
  text: string;
}

export interface SkillInstallationResult {
  files: ({
    provider: string;
    path: string;
    status: "created" | "updated" | "unchanged";
    /** Where the different file that was there has gone. */
    backup: string | null;
  })[];
}

export interface TickResult {
  /** The paths of the loop runs that it started or queued. */
  started: string[];
  /** When something is next due, if anything is. */
  next_deadline: string | null;
}

export interface SchedulerResult {
  /** Null if there was nothing to uninstall. */
  scheduler: "launchd" | "systemd" | "cron" | null;
  installed: boolean;
  entries: ({
    /** Null for a crontab line. */
    path: string | null;
    content: string;
  })[];
}

export interface TreeResult {
  /** In the order of their paths. */
  agents: Agent[];
  /** Of workflows and loops, in the order of their paths. */
  runs: Run[];
  /** By name. */
  loops: Loop[];
  /** The agents that are blocked, and what each asks. */
  needs_input: {
    id: string;
    path: string;
    blocked: Blocked;
  }[];
  /** Whether the oldest of those that have ended were left out, being too many. */
  truncated: boolean;
}

export interface TraceResult {
  spans: ({
    trace_id: string;
    span_id: string;
    parent_span_id: string | null;
    name: string;
    kind: "client" | "internal";
    /** As OpenTelemetry has it, what went well is unset. */
    status: "unset" | "error";
    /** The error's message, which counts as content. */
    status_message: string | null;
    start_time: string;
    /** Null while it is open. */
    end_time: string | null;
    /** What is unknown is left out, since OpenTelemetry has no null. */
    attributes: Record<string, string | number | boolean>;
    events: ({
      name: string;
      time: string;
      attributes: Record<string, string | number | boolean>;
    })[];
  })[];
}

export interface OtlpResult {
  resourceSpans: unknown[];
}

export interface UsageReportResult {
  by: "provider" | "model" | "path" | "day";
  since: string | null;
  until: string | null;
  /** Days in order; otherwise the most costly first. */
  groups: ({
    /** Null for a model that its provider didn't name. */
    key: string | null;
    /** A turn counts in each group that had a part of it. */
    turns: number;
    usage: Usage;
  })[];
  /** How many in all, each counted once. */
  turns: number;
  total: Usage;
}

export interface VerificationResult<Output = unknown> {
  /** Null while a skeptic is still at work. */
  verdict: "upheld" | "refuted" | "inconclusive" | null;
  votes: {
    upheld: number;
    refuted: number;
    inconclusive: number;
  };
  /** The skeptics are at <path>/<index>. */
  path: string;
  skeptics: ({
    /** Null unless its turn completed. */
    verdict: "upheld" | "refuted" | "inconclusive" | null;
    evidence: string | null;
    turn: Turn<Output>;
  })[];
  totals: {
    total: number;
    completed: number;
    /** Failed, timed out or lost. */
    failed: number;
    blocked: number;
    /** Interrupted or killed. */
    stopped: number;
    /** Still queued or running. */
    unfinished: number;
  };
  /** Of these turns. */
  usage: {
    /** Includes the cached ones. */
    input_tokens: number | null;
    cached_input_tokens: number | null;
    output_tokens: number | null;
    /** As far as it is known. It is the whole cost only if unpriced_turns is 0. */
    cost_usd: number | null;
    /** How many turns have a cost that cost_usd lacks, wholly or in part. */
    unpriced_turns: number;
  };
  /** Whether --key found every turn, so that nothing new was started. */
  replayed: boolean;
}

export interface WorkItemResult {
  item: {
    /** Means this item from any scope. */
    id: number;
    /** Whose checklist it is on; "" is the root. */
    scope: string;
    title: string;
    status: "pending" | "in_progress" | "completed" | "blocked";
    note: string | null;
    /** The turns that its status follows, from --work-item. */
    turns: ({
      agent_id: string;
      path: string;
      turn_number: number;
      status: "queued" | "running" | "blocked" | "completed" | "failed" | "interrupted" | "killed" | "timed_out" | "lost";
    })[];
    created_at: string;
  };
}

export interface WorkItemsResult {
  items: ({
    /** Means this item from any scope. */
    id: number;
    /** Whose checklist it is on; "" is the root. */
    scope: string;
    title: string;
    status: "pending" | "in_progress" | "completed" | "blocked";
    note: string | null;
    /** The turns that its status follows, from --work-item. */
    turns: ({
      agent_id: string;
      path: string;
      turn_number: number;
      status: "queued" | "running" | "blocked" | "completed" | "failed" | "interrupted" | "killed" | "timed_out" | "lost";
    })[];
    created_at: string;
  })[];
  /** Of these items. */
  progress: {
    total: number;
    pending: number;
    in_progress: number;
    completed: number;
    blocked: number;
  };
}

export type AgentEvent = ({
  v: 1;
  kind: "event";
  /** Counts across the store. */
  cursor: number;
  /** Counts within the agent, from 1, with no gaps. */
  seq: number;
  /** For the failure of a run_ended hook, the run's id. */
  agent_id: string;
  path: string;
  turn_number: number | null;
  at: string;
  type: string;
  data: Record<string, unknown>;
}) & ({
  type: "status";
  data: {
    status: "queued" | "starting" | "working" | "blocked" | "idle" | "parked" | "ended" | "lost";
    exit_reason: "completed" | "reaped" | "killed" | "failed" | "timeout" | null;
  };
} | {
  type: "turn";
  /** A turn was requested. */
  data: {
    origin: string;
    task: string;
  };
} | {
  type: "session";
  data: {
    session_id: string;
    model: string | null;
  };
} | {
  type: "delivery";
  data: {
    delivery: "not_sent" | "unknown" | "confirmed";
  };
} | {
  type: "message";
  data: {
    text: string;
  };
} | {
  type: "tool_call";
  data: {
    id: string;
    name: string;
    input: unknown;
  };
} | {
  type: "tool_result";
  data: {
    id: string;
    is_error: boolean;
    output: string;
  };
} | {
  type: "denied";
  data: {
    tool: string;
    input: unknown;
  };
} | {
  type: "usage";
  /** The turn's running totals. */
  data: {
    /** Includes the cached ones. */
    input_tokens: number | null;
    cached_input_tokens: number | null;
    output_tokens: number | null;
    /** As far as it is known. It is the whole cost only if unpriced_turns is 0. */
    cost_usd: number | null;
    /** How many turns have a cost that cost_usd lacks, wholly or in part. */
    unpriced_turns: number;
  };
} | {
  type: "notice";
  /** Something that the turn may recover from. */
  data: {
    message: string;
  };
} | {
  type: "blocked";
  data: Blocked;
} | {
  type: "answer";
  data: {
    from: string;
  };
} | {
  type: "mail";
  /** A message to this agent is pending, sent, confirmed, read, unknown or dropped. */
  data: {
    id: number;
    from: string;
    state: string;
  };
} | {
  type: "mode";
  data: {
    permissions: "plan" | "read_only" | "workspace" | "edit" | "bypass";
  };
} | {
  type: "retry";
  data: {
    reason: string;
  };
} | {
  type: "deferred";
  /** The turn waits for a usage limit to lift. */
  data: {
    until: string;
  };
} | {
  type: "transient_retry";
  /** The turn has met a transient failure, and goes on at that time. */
  data: {
    number: number;
    code: "internal" | "usage" | "invalid_input" | "config_invalid" | "ambiguous" | "unsupported" | "agent_failed" | "agent_stopped" | "agent_lost" | "continuity_unverified" | "transcript_unavailable" | "output_invalid" | "run_failed" | "invalid_state" | "path_in_use" | "key_conflict" | "merge_conflict" | "timeout" | "not_found" | "integration_missing" | "host_unavailable" | "protocol_mismatch" | "store_unavailable" | "login_required" | "limit_exceeded" | "rate_limited" | "mailbox_full" | "not_permitted" | "blocked" | "interrupted";
    message: string;
    until: string;
  };
} | {
  type: "fallback";
  /** A provider has given the turn up, and another takes over. */
  data: {
    provider: string;
    /** An ended agent that keeps the session, for agent inspect, logs and fork. */
    agent_id: string;
    /** The error that it gave up with. */
    code: "internal" | "usage" | "invalid_input" | "config_invalid" | "ambiguous" | "unsupported" | "agent_failed" | "agent_stopped" | "agent_lost" | "continuity_unverified" | "transcript_unavailable" | "output_invalid" | "run_failed" | "invalid_state" | "path_in_use" | "key_conflict" | "merge_conflict" | "timeout" | "not_found" | "integration_missing" | "host_unavailable" | "protocol_mismatch" | "store_unavailable" | "login_required" | "limit_exceeded" | "rate_limited" | "mailbox_full" | "not_permitted" | "blocked" | "interrupted";
    message: string;
    to: string;
  };
} | {
  type: "stopped";
  /** orcr ended what the agent had left running. */
  data: {
    processes: {
      pid: number;
      command: string;
    }[];
  };
} | {
  type: "restored";
  /** The changes of these turns were taken back, or put back. */
  data: {
    turns: number[];
    undone: boolean;
  };
} | {
  type: "landed";
  data: {
    into: string;
    commit: string;
  };
} | {
  type: "hook_failed";
  data: {
    hook: "blocked" | "turn_ended" | "run_ended";
    message: string;
    exit_code: number | null;
    /** The end of it. */
    stderr: string;
  };
} | {
  type: "outcome";
  data: {
    status: "queued" | "running" | "blocked" | "completed" | "failed" | "interrupted" | "killed" | "timed_out" | "lost";
    error: Failure | null;
  };
});

export interface HandleLine {
  v: 1;
  kind: "handle";
  id: string;
  path: string;
  provider: string;
}

export interface DeltaLine {
  v: 1;
  kind: "delta";
  agent_id: string;
  path: string;
  turn_number: number;
  /** The next piece of a message. A message event or a delta_cut line follows its last piece. */
  text: string;
}

export interface DeltaCutLine {
  v: 1;
  /** The agent's latest deltas make no whole message. Its next delta begins anew. */
  kind: "delta_cut";
  agent_id: string;
  path: string;
  turn_number: number;
}

export interface TranscriptLine {
  v: 1;
  kind: "transcript_message";
  message: {
    role: "user" | "assistant" | "tool";
    at: string | null;
    /** For the tool role: the tool's output, clipped. */
    text: string;
    tool_calls: {
      id: string;
      name: string;
      input: unknown;
    }[];
    /** For the tool role: the call that this answers. */
    tool_call_id: string | null;
    /** The tokens of the model request that wrote this message. */
    usage: Usage | null;
  };
}

export interface LogLine {
  v: 1;
  kind: "log_line";
  path: string;
  text: string;
}

export interface Manifest {
  name: string;
  /** The provider that config derives it from. */
  extends: string | null;
  installed: boolean;
  command: string[] | null;
  install_hint: string;
  version: string | null;
  /** Empty if the real CLI has never been run by orcr's tests. */
  tested_versions: string[];
  /** Null where that can't be known for free. */
  logged_in: boolean | null;
  /** What turns have learnt of this caller's account. Null if nothing. */
  quota: {
    /** The usage limits that turns have met and that have not lifted, by their --model. */
    limits: ({
      model: string | null;
      message: string;
      met_at: string;
      resets_at: string | null;
    })[];
    /** As the provider last reported them, less those that have reset since. */
    windows: ({
      /** The provider's own name for it. */
      name: string;
      used_percent: number | null;
      resets_at: string | null;
    })[];
    seen_at: string;
  } | null;
  /** By host; null where it can't run. */
  capabilities: Record<string, {
    /** A follow-up turn continues the same session. */
    resume: boolean;
    /** agent fork copies the conversation. */
    fork: boolean;
    /** agent send --now joins the running turn. */
    steer: boolean;
    /** agent interrupt ends the turn and keeps the session. */
    interrupt: boolean;
    /** The agent's questions block the turn and can be answered. */
    questions: boolean;
    /** Tool calls beyond the permissions block the turn for approval. */
    approvals: boolean;
    /** --model is honoured. */
    model: boolean;
    /** --effort is honoured. */
    effort: boolean;
    /** --persona reaches the model as instructions. */
    persona: boolean;
    /** --allowed-tools limits the agent's tools. */
    allowed_tools: boolean;
    /** MCP servers can be added, orcr's own among them. */
    mcp: boolean;
    /** --raw lets the provider read its own slash commands. */
    raw: boolean;
    /** --image shows the model a picture. */
    image: boolean;
    /** agent adopt takes a session that was begun without orcr. */
    adopt: boolean;
    /** agent export carries the session to another machine and folder. */
    export: boolean;
    /** The provider takes --schema itself; elsewhere orcr asks for it in the prompt. */
    native_schema: boolean;
    /** --stream --deltas gives the text as the model writes it. */
    deltas: boolean;
    /** Turns report tokens. */
    usage: boolean;
    /** Turns on a known model have a cost without a price in config. */
    cost: boolean;
    /** Its edit tools report their files, so files_changed has them even without changes. */
    files_changed: boolean;
    /** agent logs can read the conversation. */
    transcript: boolean;
    /** --surface task makes a thread that the provider's other clients list. */
    task_surface: boolean;
    permissions: ("plan" | "read_only" | "workspace" | "edit" | "bypass")[];
  } | null>;
  caveats: string[];
  models: {
    id: string;
    default: boolean;
    efforts: string[];
  }[] | null;
  efforts: string[] | null;
  /** From getting a slot to taking the prompt, over this store's latest turns. */
  startup: {
    median_ms: number | null;
    samples: number;
  };
}

export interface Agent extends AgentHandle {
  id: string;
  path: string;
  /** Means this agent from any scope. */
  ref: string;
  name: string;
  label: string | null;
  provider: string;
  host: "headless" | "herdr" | "tmux";
  status: "queued" | "starting" | "working" | "blocked" | "idle" | "parked" | "ended" | "lost";
  exit_reason: "completed" | "reaped" | "killed" | "failed" | "timeout" | null;
  /** That of its newest turn's error. */
  error_code: "internal" | "usage" | "invalid_input" | "config_invalid" | "ambiguous" | "unsupported" | "agent_failed" | "agent_stopped" | "agent_lost" | "continuity_unverified" | "transcript_unavailable" | "output_invalid" | "run_failed" | "invalid_state" | "path_in_use" | "key_conflict" | "merge_conflict" | "timeout" | "not_found" | "integration_missing" | "host_unavailable" | "protocol_mismatch" | "store_unavailable" | "login_required" | "limit_exceeded" | "rate_limited" | "mailbox_full" | "not_permitted" | "blocked" | "interrupted" | null;
  /** The provider's own id, once it has taken a prompt. */
  session_id: string | null;
  parent_id: string | null;
  parent_path: string | null;
  /** Whether it outlives its parent. */
  detached: boolean;
  /** Null only for an agent under unmanaged/, which orcr did not start. */
  cwd: string | null;
  /** Null only for an agent under unmanaged/, which orcr did not start. */
  data_dir: string | null;
  worktree: {
    path: string;
    branch: string;
    /** The git directory that has the branch. */
    repository: string;
    /** The checkout that it was made from. Null if orcr 0.1.0 made it. */
    checkout: string | null;
    /** The commit that it started from. */
    base: string;
    /** Its commit when orcr last looked. Null until it is checked out. */
    head: string | null;
    /** Whether it has uncommitted changes. Null until orcr looks, after a turn. */
    dirty: boolean | null;
    /** Whether it was cleaned up, holding no work. */
    removed: boolean;
    /** Its newest landing. */
    landed: {
      /** A branch, or HEAD for a checkout that is on none. */
      into: string;
      /** The commit there that has its work. */
      commit: string;
      /** Its own commit that was landed. */
      head: string;
    } | null;
  } | null;
  profile: string | null;
  model: string | null;
  effort: string | null;
  /** Null only for an agent under unmanaged/, which orcr did not start. */
  permissions: "plan" | "read_only" | "workspace" | "edit" | "bypass" | null;
  /** The folders that it may write besides its cwd. Null under bypass. */
  add_dirs: string[] | null;
  /** Whether it may reach any host. Null under bypass. */
  network: boolean | null;
  /** The hosts that it may reach without that. Null under bypass. */
  allow_hosts: string[] | null;
  /** Whether the project's own settings load. Null under bypass. */
  trust_project: boolean | null;
  surface: "lane" | "task";
  gc: "auto" | "immediate" | "never";
  /** The start of its newest request. */
  task: string | null;
  activity: {
    kind: "waiting_for_slot" | "waiting_for_limit" | "waiting_to_retry" | "waiting_for_person" | "starting" | "thinking" | "writing" | "tool" | "waiting" | "waiting_for_background";
    /** The tool's name, the paths or commands waited on, or when a wait ends. */
    detail: string | null;
  } | null;
  turn_count: number;
  /** Over all its turns. */
  files_changed: string[];
  /** The sums of its turns' changes. Null if none is known. */
  lines_changed: {
    additions: number;
    deletions: number;
  } | null;
  /** Over all its turns, without its descendants'. */
  usage: {
    /** Includes the cached ones. */
    input_tokens: number | null;
    cached_input_tokens: number | null;
    output_tokens: number | null;
    /** As far as it is known. It is the whole cost only if unpriced_turns is 0. */
    cost_usd: number | null;
    /** How many turns have a cost that cost_usd lacks, wholly or in part. */
    unpriced_turns: number;
  };
  /** Null only for an agent under unmanaged/, which orcr did not start. */
  created_at: string | null;
  ended_at: string | null;
}

export interface Blocked {
  kind: "question" | "permission" | "limit" | "login" | "unknown";
  message: string;
  questions: ({
    id: string;
    text: string;
    options: ({
      label: string;
      description: string | null;
    })[];
    /** Whether several options may be chosen. */
    multiple: boolean;
  })[];
  /** For a permission: the tool that needs approval. */
  tool: string | null;
  /** For a permission: that tool's input. Otherwise null. */
  input: unknown;
  /** For a limit: when it lifts, if known. */
  resets_at: string | null;
}

export interface Failure {
  code: "internal" | "usage" | "invalid_input" | "config_invalid" | "ambiguous" | "unsupported" | "agent_failed" | "agent_stopped" | "agent_lost" | "continuity_unverified" | "transcript_unavailable" | "output_invalid" | "run_failed" | "invalid_state" | "path_in_use" | "key_conflict" | "merge_conflict" | "timeout" | "not_found" | "integration_missing" | "host_unavailable" | "protocol_mismatch" | "store_unavailable" | "login_required" | "limit_exceeded" | "rate_limited" | "mailbox_full" | "not_permitted" | "blocked" | "interrupted";
  message: string;
  /** A command or step that mends it. */
  hint: string | null;
  /** Whether the same call may succeed later. */
  retryable: boolean;
  details: Record<string, unknown>;
}

export interface Loop {
  id: string;
  name: string;
  /** ended has no time left, or was removed. */
  status: "active" | "paused" | "ended";
  cron: string | null;
  once_at: string | null;
  tz: string;
  overlap: "skip" | "queue";
  command: string[];
  cwd: string;
  env_file: string | null;
  data_dir: string;
  /** Of each run. */
  limits: {
    timeout_ms: number | null;
    max_agents: number | null;
    max_budget_usd: number | null;
  };
  next_at: string | null;
  /** Due times that started no run, because an earlier one was in the way. */
  skipped: number;
  last_run: Run | null;
  created_at: string;
}

export interface Run {
  id: string;
  path: string;
  /** Means this run from any scope. */
  ref: string;
  /** Its workflow's or its loop's. */
  name: string;
  loop: string | null;
  status: "queued" | "running" | "paused" | "completed" | "failed" | "timed_out" | "lost" | "stopped";
  /** The command's, if it exited by itself. */
  exit_code: number | null;
  error: Failure | null;
  command: string[];
  cwd: string;
  parent_id: string | null;
  parent_path: string | null;
  /** The file that has the command's output. */
  log: string;
  limits: {
    timeout_ms: number | null;
    max_agents: number | null;
    max_budget_usd: number | null;
  };
  /** How often the command was started. */
  executions: number;
  step_count: number;
  steps_completed: number;
  /** The items of `work add` in its scope. */
  checklist: {
    total: number;
    pending: number;
    in_progress: number;
    completed: number;
    blocked: number;
  };
  /** In its mailbox. */
  unread_messages: number;
  /** With their descendants, ended or not. */
  agent_count: number;
  /** Of all those agents, over all executions. */
  usage: {
    /** Includes the cached ones. */
    input_tokens: number | null;
    cached_input_tokens: number | null;
    output_tokens: number | null;
    /** As far as it is known. It is the whole cost only if unpriced_turns is 0. */
    cost_usd: number | null;
    /** How many turns have a cost that cost_usd lacks, wholly or in part. */
    unpriced_turns: number;
  };
  /** The time on its loop's schedule that started it. */
  due_at: string | null;
  created_at: string;
  /** Of the newest execution. */
  started_at: string | null;
  stopped_at: string | null;
}

export interface Usage {
  /** Includes the cached ones. */
  input_tokens: number | null;
  cached_input_tokens: number | null;
  output_tokens: number | null;
  /** As far as it is known. It is the whole cost only if unpriced_turns is 0. */
  cost_usd: number | null;
  /** How many turns have a cost that cost_usd lacks, wholly or in part. */
  unpriced_turns: number;
}
