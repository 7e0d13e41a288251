import { Input } from "@earendil-works/pi-tui";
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
  obsolete?(): string | null;
}

/** A line of text that is being typed, with the usual editing keys. */
export class Field {
  private readonly input = new Input();

  get text(): string {
    return this.input.getValue().trim();
  }

  press({ data }: Pick<Key, "data">): void {
    this.input.handleInput(data);
  }

  line({ width }: Painter): string {
    return ` ${this.input.render(width - 1).join("")}`;
  }
}
