import { isatty } from "node:tty";
import type { Terminal } from "../../verbs/shared/verb.js";
import type { Output } from "./output.js";

const FACES = {
  top: () => import("../top/index.js"),
  mcp: () => import("../mcp/index.js"),
};

export function terminalFor(output: Output, json: boolean): Terminal {
  return {
    json,
    isInteractive: () => [0, 1].every(isatty) && process.env.TERM !== "dumb",
    print: (text) => output.print(text),
    readStdin: async (source) => (await import("../../os/text.js")).readText(process.stdin, source),
    show: async (face, call, options) => (await FACES[face]()).show(call, options),
  };
}
