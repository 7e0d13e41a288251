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

interface Picture {
  title: string;
  /** In columns and rows. Every character must be one column wide. */
  width: number;
  height: number;
}

export interface Frame {
  capture: string;
  seconds: number;
}

/** Draws what `tmux capture-pane -e` printed. */
export function toSvg(picture: Picture, capture: string): string {
  const runs = runsOf(capture);
  const bars = [...new Set(runs.filter(({ codes }) => codes.includes(7)).map(({ row }) => row))].map(
    (row) =>
      `<rect x="${MARGIN}" y="${top(row)}" width="${picture.width * CELL.width}" height="${CELL.height}" fill="${FOREGROUND}"/>`,
  );
  return wrap(picture, [...bars, ...runs.map(draw)]);
}

/** Plays the captures in a loop, with CSS alone. Where nothing is animated, as with reduced motion, the last one shows. */
export function toAnimatedSvg(picture: Picture, frames: Frame[]): string {
  const screens = frames.map(({ capture }) => runsOf(capture).map(draw));
  const startOf = (frame: number) => frames.slice(0, frame).reduce((sum, { seconds }) => sum + seconds, 0);
  const total = startOf(frames.length);
  const percent = (frame: number) => `${((100 * startOf(frame)) / total).toFixed(2)}%`;

  // Each text is drawn once for as long as it stays, in a group with those that come and go at the same times.
  const groups = new Map<string, { from: number; until: number; texts: string[] }>();
  for (const [from, screen] of screens.entries()) {
    for (const text of screen.filter((one) => !screens[from - 1]?.includes(one))) {
      let until = from + 1;
      while (screens[until]?.includes(text)) until++;
      const name = `f${from}-${until}`;
      groups.set(name, { from, until, texts: [...(groups.get(name)?.texts ?? []), text] });
    }
  }

  const keyframes = [...groups].map(
    ([name, { from, until }]) =>
      `@keyframes ${name}{0%{opacity:0}${percent(from)}{opacity:1}${percent(until)},to{opacity:0}}`,
  );
  return wrap(picture, [
    "<style>",
    `g{animation:${total.toFixed(1)}s step-end infinite}`,
    "@media (prefers-reduced-motion:reduce){g{animation:none!important}}",
    ...keyframes,
    "</style>",
    ...[...groups].map(
      ([name, { until, texts }]) =>
        `<g style="animation-name:${name}"${until < frames.length ? ' opacity="0"' : ""}>${texts.join("")}</g>`,
    ),
  ]);
}

function wrap({ title, width: columns, height: rows }: Picture, elements: string[]): string {
  const [width, height] = [columns * CELL.width + 2 * MARGIN, rows * CELL.height + 2 * MARGIN];
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" font-size="14" font-family="Menlo,'DejaVu Sans Mono',Consolas,monospace">
<title>${title}</title>
<rect width="100%" height="100%" rx="8" fill="${BACKGROUND}"/>
${elements.join("\n")}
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
