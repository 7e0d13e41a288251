import { closeAttempt } from "./attempts/close.js";
import { endAttempt } from "./attempts/end.js";
import { feedInputs, hearInterrupt } from "./attempts/feed.js";
import { logStopped } from "./attempts/leftovers.js";
import {
  addPane,
  forgetUnclosedPane,
  notePaneMoved,
  notePaneVanished,
  noteReview,
  removePane,
  reservePanes,
  updatePane,
} from "./attempts/panes.js";
import { recordEvents } from "./attempts/record.js";
import { endIntent, recordIntent } from "./changes/intents.js";
import { recordLanding } from "./changes/landings.js";
import { endHook } from "./hooks/hooks.js";
import { takeStep } from "./keys/keys.js";
import { answerTurn } from "./requests/answer.js";
import { addAttachment, removeAttachment } from "./requests/attach.js";
import { addWorkItem, changeWorkItem, removeWorkItems } from "./requests/checklist.js";
import { createIdleAgent } from "./requests/create-agent.js";
import { setQuestionAside } from "./requests/export-agent.js";
import { importAgent } from "./requests/import-agent.js";
import { markRead, recordReading, reserveMail } from "./requests/inbox.js";
import { changeMode, confirmMode } from "./requests/mode.js";
import { deleteNodes, emptyTrash, forgetBudgets } from "./requests/remove.js";
import { sendMail } from "./requests/send.js";
import { stageTeam } from "./requests/stage-team.js";
import { startTurn } from "./requests/start.js";
import { addWaits, recordReceipts, removeWaits } from "./requests/waits.js";
import { endCommand, finishExecution, releaseRun } from "./runs/execution.js";
import { changeLoop, createLoop, fireLoops, startLoopRun } from "./runs/loops.js";
import { haltRuns, pauseIfActive, resumeRun, startRun } from "./runs/workflows.js";
import { continueBacklog, scheduleTask } from "./scheduling/backlog.js";
import { collectGarbage } from "./scheduling/gc.js";
import { abandonTeam } from "./scheduling/teams.js";
import { takeConfig, tidyUp } from "./scheduling/upkeep.js";
import { endExportIfIdle, logLostSpans, takeSpans } from "./tracing/exports.js";
import { interruptTurn } from "./turns/interrupt.js";
import { allowWriting } from "./turns/snapshots.js";
import { beginCleanup, endCleanup, updateWorktree } from "./turns/worktree.js";
import { claimWork, replaceDeadSupervisor, replaceMissing } from "./workers/workers.js";

/** Everything that can happen, and the rule that decides what follows from it. */
export const RULES = {
  // What a caller asks of an agent.
  TurnRequested: startTurn,
  IdleForkRequested: createIdleAgent,
  AdoptionRequested: createIdleAgent,
  ExportRequested: setQuestionAside,
  ImportRequested: importAgent,
  AnswerGiven: answerTurn,
  InterruptRequested: interruptTurn,
  /** Kills, calls off or supersedes any number of agents. */
  TaskRequested: scheduleTask,
  ModeChanged: changeMode,
  TeamStaged: stageTeam,
  TeamAbandoned: abandonTeam,
  PersonAttached: addAttachment,
  PersonLeft: removeAttachment,

  // Mail and waiting.
  MailSent: sendMail,
  MailReserved: reserveMail,
  MailRead: markRead,
  WaitBegan: addWaits,
  WaitEnded: removeWaits,
  ReportsReceived: recordReceipts,

  // What a runner reports.
  InputsWanted: feedInputs,
  InterruptHeard: hearInterrupt,
  /** It is about to let the provider write, in the middle of a turn. */
  WritingAllowed: allowWriting,
  PermissionsApplied: confirmMode,
  ProviderReported: recordEvents,
  ProviderAnswered: endAttempt,
  ProviderBlocked: endAttempt,
  ProviderFailed: endAttempt,
  ProviderStopped: endAttempt,
  DeadlinePassed: endAttempt,
  AttemptFailed: endAttempt,
  /** The runner is about to exit or, from the sweep, has died. */
  RunnerGone: closeAttempt,
  KeptToolsStopped: logStopped,

  // Every kind of worker.
  WorkerStarted: claimWork,
  WorkerMissing: replaceMissing,
  /** From its worker or, if that has died, from the sweep. */
  HookEnded: endHook,

  // Runs and loops.
  RunRequested: startRun,
  RunResumed: resumeRun,
  RunsHalted: haltRuns,
  RunCallerSignalled: pauseIfActive,
  StepTaken: takeStep,
  InboxStepDone: recordReading,
  CommandEnded: endCommand,
  CommandGone: releaseRun,
  SupervisorDone: finishExecution,
  SupervisorDied: replaceDeadSupervisor,
  LoopCreated: createLoop,
  LoopChanged: changeLoop,
  LoopRunRequested: startLoopRun,
  LoopsDue: fireLoops,

  // Undoing and landing.
  IntentRecorded: recordIntent,
  IntentEnded: endIntent,
  /** The branch has the worktree's work already, so nothing had to be written. */
  FoundLanded: recordLanding,

  // The checklist.
  WorkItemAdded: addWorkItem,
  WorkItemChanged: changeWorkItem,
  WorkItemsRemoved: removeWorkItems,

  // What has been done to panes, worktrees and spans.
  PaneAdded: addPane,
  PaneUpdated: updatePane,
  PaneReviewed: noteReview,
  PanesReserved: reservePanes,
  PaneMoved: notePaneMoved,
  PaneVanished: notePaneVanished,
  PaneClosed: removePane,
  UnclosedPaneGone: forgetUnclosedPane,
  WorktreeChanged: updateWorktree,
  CleanupBegan: beginCleanup,
  CleanupEnded: endCleanup,
  ExporterIdle: endExportIfIdle,
  ExporterSending: takeSpans,
  SpansLost: logLostSpans,

  // Upkeep.
  ConfigRead: takeConfig,
  /** Something is due: an idle agent to collect, or a deferred turn to admit. */
  TimePassed: collectGarbage,
  Ticked: tidyUp,
  BacklogContinued: continueBacklog,
  DeletionRequested: deleteNodes,
  DataRemoved: emptyTrash,
  BudgetsUnused: forgetBudgets,
};
