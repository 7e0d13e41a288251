/** A stream's deltas and what ends each run of them, as `[text, ending]`. */
export function runsOf(lines: { kind: string; type?: string; text?: string; data?: { text?: string } }[]) {
  const runs: [text: string, ending: string][] = [];
  let text = "";
  for (const line of lines) {
    if (line.kind === "delta") text += line.text;
    else if (line.kind === "delta_cut" || line.type === "message") {
      runs.push([text, line.kind === "delta_cut" ? "cut" : line.data.text === text ? "message" : "other message"]);
      text = "";
    }
  }
  return text === "" ? runs : [...runs, [text, "open"]];
}

export const textsOf = (lines: { kind: string; text?: string }[]) =>
  lines.filter(({ kind }) => kind === "delta").map(({ text }) => text);
