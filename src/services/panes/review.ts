import { unattendedPane } from "../../core/turns/placement.js";
import { PaneFolder, promptIn } from "../../sessions/pane/folder.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";

/** Reports what the agent's TUI has done since a runner last read it: it may have exited, or taken a person's prompt. */
export function reviewPane(runtime: Runtime, agentId: string): void {
  const seen = unattendedPane(runtime, agentId);
  if (!seen?.progress) return;
  const unread = new PaneFolder(runtime.home, seen.id).entriesFrom(seen.progress.journal_offset);
  const prompt = unread.find((entry) => entry.type === "prompt");
  const exited = unread.some(({ type }) => type === "exited");
  const typed = !exited && prompt && "file" in prompt ? promptIn(prompt.file) : null;
  dispatch(runtime, { type: "PaneReviewed", seen, exited, typed });
}
