import type { Blocked } from "../../../contract/session.js";
import { wrap } from "../terminal/paint.js";
import { type Dialog, Field } from "./dialog.js";

type Verdict = { allow: true } | { deny: true; prompt?: string };

/** Shows the tool call that needs approval. A refusal may come with a reason. */
export function approvalDialog(path: string, blocked: Blocked, decide: (verdict: Verdict) => void): Dialog {
  const request = [blocked.message, ...fieldsOf(blocked.input)].join("\n");
  let reason: Field | null = null;
  return {
    hints: () =>
      reason
        ? [["enter", "deny, with this reason if any"]]
        : [
            ["y", "allow"],
            ["n", "deny"],
          ],
    lines(painter, maxHeight) {
      const room = Math.max(maxHeight - 2, 1);
      const text = wrap(request, painter.width - 2, room);
      const whole = wrap(request, painter.width - 2, room + 1).length === text.length;
      return [
        painter.rule(`Allow ${blocked.tool ?? "this"} for ${path}?`, whole ? "" : "too long to show whole"),
        ...text.map((line) => painter.line([[` ${line}`, "yellow"]])),
        ...(reason ? [reason.line(painter)] : []),
      ];
    },
    press(key) {
      if (reason && key.name === "enter") decide({ deny: true, prompt: reason.text || undefined });
      else if (!reason && key.name === "y") decide({ allow: true });
      else {
        if (reason) reason.press(key);
        else if (key.name === "n") reason = new Field();
        return false;
      }
      return true;
    },
  };
}

function fieldsOf(input: unknown): string[] {
  const inWords = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  if (input === null || input === undefined) return [];
  if (typeof input !== "object") return [inWords(input)];
  return Object.entries(input).map(([name, value]) => `${name}: ${inWords(value)}`);
}
