import type { Changes } from "../../../contract/changes.js";
import { spelledOut } from "../../../contract/clip.js";
import { linesChanged, type Piece, plainText, plural } from "../../../contract/styled-text.js";
import { type Painter, wrap } from "../../terminal/paint.js";
import { patchLines } from "../../terminal/patch.js";
import type { Key } from "../terminal/screen.js";
import type { Dialog, Hint } from "./dialog.js";

const TAB_WIDTH = 4;
const SIDESTEP = 20;
const MAX_LINES_A_NOTE = 4;

export interface Diff {
  changes: Changes;
  patch: string;
}

/** Pages through an agent's patch. It opens before the patch is there, so that no key goes to the tree meanwhile. */
export class DiffDialog implements Dialog {
  readonly fillsScreen = true;
  private notes: Piece[] = [["Reading the changes…", "dim"]];
  private summary: string[] = [];
  private patch: Piece[] = [];
  private top = 0;
  private left = 0;
  private pageHeight = 1;
  private isCutOnRight = false;

  constructor(private readonly path: string) {}

  /** `notes` are the verb's warnings and error, which stay above the patch. */
  show(diff: Diff | null, notes: Piece[]): void {
    this.notes = diff?.patch === "" ? [...notes, [`${this.path} has changed no file.`]] : notes;
    if (!diff?.patch) return;
    const { changes } = diff;
    this.summary = [plural(changes.files.length, "file"), plainText(linesChanged(changes))];
    if (changes.shared) this.summary.push("shared");
    this.patch = patchLines(diff.patch);
  }

  hints(): Hint[] {
    const scrolling: Hint[] = [
      ["↑ ↓", "scroll"],
      ["space", "page"],
      ["← →", "sideways"],
    ];
    return this.patch.length === 0 ? [] : scrolling;
  }

  lines(painter: Painter, height: number): string[] {
    const notes = this.notes
      .flatMap(([text, style]) =>
        wrap(text, painter.width - 2, MAX_LINES_A_NOTE).map((line) => painter.line([[` ${line}`, style]])),
      )
      .slice(0, this.patch.length === 0 ? height : height / 2);
    this.pageHeight = Math.max(height - 1 - notes.length, 1);
    this.scroll(0);
    const page = this.patch.slice(this.top, this.top + this.pageHeight);
    const parts = page.map(([text, style]): Piece => [partOf(text, this.left, painter.width), style]);
    const painted = parts.map((part) => painter.line([part]));
    this.isCutOnRight = parts.some((part) => !painter.fits([part]));
    const place = page.length === 0 ? [] : `${this.top + 1}-${this.top + page.length}/${this.patch.length}`;
    return [painter.rule(`Diff of ${this.path}`, this.summary.concat(place).join(" · ")), ...notes, ...painted];
  }

  press({ name }: Key): boolean {
    const is = (...names: string[]): boolean => names.includes(name);
    if (is("up", "k")) this.scroll(-1);
    else if (is("down", "j")) this.scroll(1);
    else if (is("pageUp", "b")) this.scroll(-this.pageHeight);
    else if (is("pageDown", "space")) this.scroll(this.pageHeight);
    else if (is("home", "g")) this.scroll(-this.patch.length);
    else if (is("end", "G")) this.scroll(this.patch.length);
    else if (is("left", "h")) this.left = Math.max(this.left - SIDESTEP, 0);
    else if (is("right", "l") && this.isCutOnRight) this.left += SIDESTEP;
    return is("q", "d");
  }

  private scroll(by: number): void {
    this.top = Math.max(Math.min(this.top + by, this.patch.length - this.pageHeight), 0);
  }
}

/**
 * A line's + or -, and enough of it from `left` on to fill the width: it may be megabytes long. Control characters are
 * spelled out, as in ^M, since they may be the very change.
 */
function partOf(line: string, left: number, width: number): string {
  const [first = "", ...others] = line.slice(1, 1 + (left + width) * 4).split("\t");
  const spelled = spelledOut(
    others.reduce((text, next) => text + " ".repeat(TAB_WIDTH - (text.length % TAB_WIDTH)) + next, first),
  );
  return line.charAt(0) + [...spelled].slice(left, left + width * 4).join("");
}
