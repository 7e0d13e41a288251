import { OrcrError } from "../../contract/errors.js";
import { attach } from "../../services/attach/index.js";
import { resolveVisible } from "../../services/targets/agents.js";
import { target, toggle } from "../shared/inputs.js";
import { defineVerb, SETUP_ERRORS, TARGET_ERRORS } from "../shared/verb.js";

export default defineVerb({
  summary: "Watch an agent, and type to it, in this terminal.",
  details:
    "An agent in a pane is streamed here, and goes on when you detach: press ctrl+b, then d on tmux or q on herdr. " +
    "For any other that is between turns, the provider's own TUI is opened on its session, and new turns wait until you quit that. Only a failure prints an envelope.",
  examples: [
    ["Look over an agent's shoulder", "orcr agent attach review/auth"],
    ["Take it from another terminal", "orcr agent attach review/auth --takeover"],
  ],
  input: {
    target,
    takeover: toggle.describe("Displace whoever is attached to it."),
    recover: toggle.describe("Open an agent that failed, timed out, or was killed or lost, with its half-done work."),
  },
  positionals: ["target"],
  results: [],
  errors: [...TARGET_ERRORS, "invalid_state", "path_in_use", "unsupported", "agent_failed", ...SETUP_ERRORS, "timeout"],
  cliOnly: true,
  async run({ target, takeover = false, recover = false }, context) {
    const call = await context.connect({ despiteConfig: true });
    const agent = await resolveVisible(call, target);
    if (!context.terminal?.isInteractive()) {
      throw new OrcrError("usage", "agent attach needs a terminal on stdin and stdout.", {
        hint: "From a script, use `orcr agent logs` (--screen shows a pane) and `orcr agent send`. Over ssh, pass -t.",
      });
    }
    const note = await attach(call, agent, { takeover, recover });
    if (note) context.terminal?.print(`\n${note}\n`);
    return null;
  },
});
