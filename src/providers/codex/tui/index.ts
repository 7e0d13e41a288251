import { exitFailure } from "../../stdio-process.js";
import type { Tui } from "../../tui.js";
import { failureOfThrown } from "../errors.js";
import { gone } from "../thread.js";
import { command } from "./command.js";
import { CodexReader } from "./reader.js";
import { CLEARING_KEYS, draftOn } from "./screen.js";

export const tui: Tui = {
  command,
  announcesSession: false,
  draftOn,
  clearingKeys: CLEARING_KEYS,
  // After a space, `/` and `!` start no command. Before one, `@word` and `$word` open no list that would take Enter.
  asText: (text) => ` ${text} `,
  // Accepting the trust dialog would write to config.toml, so under `bypass` the command forestalls it.
  dialogs: { login: /Sign in with ChatGPT/ },
  follow: (launch, outlets) => new CodexReader(launch, outlets),
  endingOfExit(exit) {
    const missing = /(?:No saved session found with ID|no rollout found for thread id) ([\w-]+)/.exec(exit.stderr)?.[1];
    const failure = missing ? failureOfThrown(gone(missing, "it has no rollout")) : exitFailure("codex", exit);
    return { status: "failed", failure, reported: missing !== undefined };
  },
};
