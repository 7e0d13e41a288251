const CELL = { width: 8.4, height: 18 };
const MARGIN = 16;
const BACKGROUND = "#16181d";
const FOREGROUND = "#d4d7dd";
const DIM = "#7f8694";
const COLOURS: Record<number, string> = {
  31: "#f0767b",
  32: "#8ccf7e",
  33: "#e9c46a",
  34: "#6cb0f0",
  35: "#d092e8",
  36: "#6cc7cf",
};

interface Run {
  text: string;
  column: number;
  row: number;
  codes: number[];
}

/** Draws what `tmux capture-pane -e` printed. Every character must be one column wide. */
export function toSvg(capture: string, columns: number, rows: number): string {
  const [width, height] = [columns * CELL.width + 2 * MARGIN, rows * CELL.height + 2 * MARGIN];
  const runs = runsOf(capture);
  const bars = [...new Set(runs.filter(({ codes }) => codes.includes(7)).map(({ row }) => row))].map(
    (row) =>
      `<rect x="${MARGIN}" y="${top(row)}" width="${width - 2 * MARGIN}" height="${CELL.height}" fill="${FOREGROUND}"/>`,
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" font-size="14" font-family="Menlo,'DejaVu Sans Mono',Consolas,monospace">
<title>orcr top</title>
<rect width="100%" height="100%" rx="8" fill="${BACKGROUND}"/>
${[...bars, ...runs.map(draw)].join("\n")}
</svg>
`;
}

function runsOf(capture: string): Run[] {
  const runs: Run[] = [];
  let codes: number[] = [];
  for (const [row, line] of capture.split("\n").entries()) {
    let column = 0;
    for (const [at, piece] of line.split("\x1b[").entries()) {
      const end = at === 0 ? -1 : piece.indexOf("m");
      for (const code of end === -1 ? [] : piece.slice(0, end).split(";").map(Number)) {
        if (code === 0) codes = [];
        else codes = [...codes.filter((old) => !(old in COLOURS && (code === 39 || code in COLOURS))), code];
      }
      const text = piece.slice(end + 1);
      // Placed piece by piece, so that the columns hold in any font.
      for (const { 0: words, index } of text.matchAll(/\S+( \S+)*/g))
        runs.push({ text: words, column: column + index, row, codes });
      column += text.length;
    }
  }
  return runs;
}

function draw({ text, column, row, codes }: Run): string {
  const colour = codes.map((code) => COLOURS[code]).findLast(Boolean);
  const fill = codes.includes(7) ? BACKGROUND : (colour ?? (codes.includes(2) ? DIM : FOREGROUND));
  const place = `x="${(MARGIN + column * CELL.width).toFixed(1)}" y="${top(row) + 14}"`;
  const length = text.length > 1 ? ` textLength="${(text.length * CELL.width).toFixed(1)}"` : "";
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `<text ${place}${length} fill="${fill}"${codes.includes(1) ? ' font-weight="bold"' : ""}>${escaped}</text>`;
}

function top(row: number): number {
  return MARGIN + row * CELL.height;
}
