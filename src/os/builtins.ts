import { createRequire } from "node:module";

// Loading either of these costs a few milliseconds, which a verb that only reads shouldn't pay.

const load = createRequire(process.execPath);

export function childProcess(): typeof import("node:child_process") {
  return load("node:child_process");
}

export function crypto(): typeof import("node:crypto") {
  return load("node:crypto");
}
