import type { Ending } from "../../contract/session.js";

type Phase = "starting" | "ready" | "running" | "blocked" | "host_down";
type Trigger = "prompt_box" | "prompt_confirmed" | "request" | "answer" | "host_failed" | "host_answered";

/** What the session waits for in each phase, and where each trigger takes it. Other triggers change nothing. */
const MOVES: Record<Phase, Partial<Record<Trigger, Phase>>> = {
  /** Waits for the TUI to show its prompt box, which includes waiting for the end of a turn that someone else began. */
  starting: { prompt_box: "ready", prompt_confirmed: "running" },
  /** Waits for the first message, types it, and waits for the hook that confirms it. */
  ready: { prompt_confirmed: "running" },
  /** Waits for the hooks and the transcript to show the turn's end. Later messages are typed as they come. */
  running: { request: "blocked", host_failed: "host_down" },
  /** Waits for the answer to the provider's pending request, without reading the screen or typing messages. */
  blocked: { answer: "running" },
  /** Waits for the turn's end too, but the host gives no screen, so later messages can't be typed. */
  host_down: { host_answered: "running", request: "blocked" },
};

/** The state of one turn in a pane. It can end in any phase, and a dialog (see `Dialogs`) can open in any. */
export class TurnState {
  phase: Phase = "starting";
  /** It changes at most once, in any phase. To stop, Esc is pressed from when the turn has begun until it ends. */
  goal: { to: "finish" } | { to: "stop"; ending: Ending } = { to: "finish" };

  /** `onReady` is called when the phase `starting` is left. */
  constructor(private readonly onReady: () => void) {}

  /** Whether the TUI has taken this turn's first prompt. Until then, any turn that it works on is someone else's. */
  get hasBegun(): boolean {
    return this.phase !== "starting" && this.phase !== "ready";
  }

  move(trigger: Trigger): void {
    const next = MOVES[this.phase][trigger];
    if (next && this.phase === "starting") this.onReady();
    this.phase = next ?? this.phase;
  }
}
