/** The keys that every pane host can press. */
export type PaneKey =
  | "enter"
  | "escape"
  | "tab"
  | "backspace"
  | "space"
  | "up"
  | "down"
  | "left"
  | "right"
  | `ctrl+${string}`
  | `${number}`
  | "y";
