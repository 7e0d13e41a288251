import { exitFailure, failed, reportedFailure } from "../../shared/endings.js";
import type { Tui } from "../../shared/tui.js";
import { gone, openElsewhere } from "../settings/thread.js";
import { command } from "./command.js";
import { CodexReader } from "./reader.js";
import { CLEARING_KEYS, draftOn, isReadOnlyView, threadOn } from "./screen.js";

export const tui: Tui = {
  command,
  announcesSession: false,
  sessionOn: threadOn,
  draftOn,
  clearingKeys: CLEARING_KEYS,
  // After a space, `/` and `!` start no command. Before one, `@word` and `$word` open no list that would take Enter.
  asText: (text) => ` ${text} `,
  collapsedPaste: /^\[Pasted /,
  // There is no trust dialog, since the command line settles trust.
  dialogs: { restricted: { screen: /^Folder access$/m, accept: /^Open restricted$/ }, login: /Sign in with ChatGPT/ },
  refusalOn: (screen, { session }) =>
    session.mode === "resume" && isReadOnlyView(screen) ? failed(openElsewhere(session.id).failure) : null,
  follow: (launch, context) => new CodexReader(launch, context),
  endingOfExit(exit) {
    const missing = /(?:No saved session found with ID|no rollout found for thread id) ([\w-]+)/.exec(exit.stderr)?.[1];
    return missing ? reportedFailure(gone(missing, "it has no rollout").failure) : failed(exitFailure("codex", exit));
  },
};
