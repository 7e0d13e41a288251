import type { Painter } from "../terminal/paint.js";
import type { Key } from "../terminal/screen.js";

export type Hint = [keys: string, what: string];

/** Something below the tree that takes the keys until it is done. Escape closes any. */
export interface Dialog {
  hints(): Hint[];
  lines(painter: Painter, maxHeight: number): string[];
  /** Returns whether it is done. */
  press(key: Key): boolean;
  cancel?(): void;
  /** Why it no longer applies, if so. */
  lapsed?(): string | null;
}
