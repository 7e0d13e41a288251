import type { PaneKey } from "../../../contract/pane-key.js";
import { MAX_LOGIN_REJECTIONS } from "../turn/api-errors.js";

const RULE = /^\u2500+$/;
const PLACEHOLDER = "Ask Codex to do anything";
/** orcr has the status line, under the box, begin with the thread's id. */
const THREAD_ID = /^ *[0-9a-f]{8}-[0-9a-f]{4}-/;
const KEY_REJECTED = /^(?:. )?Reconnecting\.\.\. (\d+)\/\d+ \(.*\n *\u2514 (Unexpected status 401.*(?:\n +\S.*)*)\s*$/m;
/** The line above the box while Codex works: a spinner unless animations are off, a heading, a clock, and any details. */
const STATUS = /^(?:. )?(.*) \((?:\d+[hms] ?)+(.*)(?:\n +\u2514.*(?:\n +\S.*)*)?/gm;

/** Backspace joins lines, and leaves the shell mode that a typed `!` has entered. */
const CLEAR_LINE: PaneKey[] = ["ctrl+k", "ctrl+u", "backspace"];

/**
 * Clears several lines at a time, so that each round changes the screen even if lines are blank. The typed space guards
 * the text that follows: in a paste of over 1,000 characters Codex looks for a slash command past any pasted space.
 */
export const CLEARING_KEYS: PaneKey[] = [...Array.from({ length: 8 }, () => CLEAR_LINE).flat(), "space"];

/**
 * Codex draws a box while it is still starting, and may then put a dialog in its place, where Enter would trust the
 * folder or change the model. So a box counts only once it has a thread.
 */
export function draftOn(screen: string): string | null {
  const { box, below } = split(screen);
  // In a search of its history, what is pasted would become the query.
  if (!THREAD_ID.test(below) || below.includes("reverse-i-search")) return null;
  const draft = (box.startsWith("!") ? box : box.slice(1)).trim();
  return draft === PLACEHOLDER ? "" : draft;
}

/** Null if the pane is too narrow for the whole id. */
export function threadOn(screen: string): string | null {
  return /^ *([0-9a-f-]{36})/.exec(split(screen).below)?.[1] ?? null;
}

/** Whether Codex only shows the thread, because another client has it open. That is said under the conversation. */
export function isReadOnlyView(screen: string): boolean {
  const foot = screen.trimEnd().split("\n").slice(-8).join("\n");
  return foot.includes("open in another app") && /^ *r retry +f fork/m.test(foot);
}

/** The API's error message, if Codex is retrying a key that has been rejected too often. */
export function keyRejectionOn(screen: string): string | null {
  const { above } = split(screen);
  const found = KEY_REJECTED.exec(above);
  // Only the last thing above the box is Codex's own status. Anything earlier may be a quotation.
  if (!found || !above.endsWith(found[0]) || Number(found[1]) < MAX_LOGIN_REJECTIONS) return null;
  return (found[2] ?? "").replace(/\s+/g, " ");
}

/** What the model has shown of its work. It is the same for as long as only a clock or a count of retries moves. */
export function progressOn(screen: string): string {
  // The heading shows the model's reasoning, when there is any.
  const still = split(screen).above.replace(STATUS, (_, heading: string) =>
    /^(Working|Reconnecting)\b/.test(heading) ? "" : heading,
  );
  // A retry's details can push the first lines off the screen.
  return still.replace(/[^\p{L}\p{N}]/gu, "").slice(-200);
}

export function isRunningHook(screen: string): boolean {
  return [...split(screen).above.matchAll(STATUS)].at(-1)?.[2]?.includes("Running hook") ?? false;
}

/** The prompt box lies between the last two rules. */
function split(screen: string): { above: string; box: string; below: string } {
  const lines = screen.split("\n").map((line) => line.trimEnd());
  const [top, bottom] = lines.flatMap((line, index) => (RULE.test(line) ? [index] : [])).slice(-2);
  const part = (from: number, to?: number): string => lines.slice(from, to).join("\n");
  if (top === undefined || bottom === undefined) return { above: "", box: "", below: "" };
  return { above: part(0, top).trimEnd(), box: part(top + 1, bottom), below: part(bottom + 1) };
}
