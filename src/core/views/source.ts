import type { Home } from "../../os/home.js";
import type { StoreReader } from "../../store/store.js";

/** What rows are shown from: a verb's runtime, or a transaction. */
export interface Source {
  store: StoreReader;
  home: Home;
}

/** Who they are shown to, if they may come with a warning. */
export interface Reader {
  runtime: Source;
  warn(message: string): void;
}
