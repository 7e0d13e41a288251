import { defineVerb } from "./shared/verb.js";

export default defineVerb({
  summary: "Serve the verbs as MCP tools on stdin and stdout.",
  details:
    "A tool is named after its verb, as in `agent_ask`, and returns the envelope. orcr gives this server to most " +
    "agents that can't run `orcr` in a shell. Any other MCP client may run it too, and with `--brief` " +
    "gets brief results, as such an agent does.",
  examples: [["Let a client of your own delegate", "claude mcp add orcr -- orcr mcp"]],
  input: {},
  results: [],
  errors: [],
  cliOnly: true,
  async run(_input, context) {
    await context.terminal?.show("mcp", await context.connect({ despiteConfig: true }), {});
    return null;
  },
});
