import type { Tui } from "../../shared/tui.js";
import { endingOfExit } from "../turn/endings.js";
import { command } from "./command.js";
import { asText, OWN_PROMPT } from "./pasting.js";
import { ClaudeReader } from "./reader.js";
import { draftOn } from "./screen.js";

export const tui: Tui = {
  command,
  announcesSession: true,
  draftOn,
  clearingKeys: ["ctrl+k", "ctrl+u", "backspace"],
  // When Claude reads 64 bytes or more at once, it takes every control key among them but this one for text.
  blindClearingKeys: Array(16).fill("backspace"),
  asText,
  collapsedPaste: /^\[Pasted /,
  ownPrompt: OWN_PROMPT,
  dialogs: {
    trust: { screen: /Trust this folder\?/, accept: /^Yes, I trust this folder/ },
    limit: { screen: /Stop and wait for limit/, accept: /^Stop and wait/ },
    login: /Select login method/,
  },
  follow: (launch, context) => new ClaudeReader(launch, context),
  endingOfExit,
};
