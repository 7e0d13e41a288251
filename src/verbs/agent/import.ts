import { LIMITS } from "../../contract/limits.js";
import { parseExport } from "../../services/transfer/file.js";
import { importAgents, importResult, requireMayImport } from "../../services/transfer/import.js";
import { agentInput, agentRequest, START_ERRORS } from "../shared/agent-input.js";
import { text, toggle } from "../shared/inputs.js";
import { turnInput, turnRequest } from "../shared/turn-input.js";
import { readUserText } from "../shared/user-files.js";
import { defineVerb } from "../shared/verb.js";

const { surface, persona, ...settings } = agentInput;

export default defineVerb({
  summary: "Add the agents of an export, to replay, read and resume them here.",
  details:
    "They get the rights that new agents would, or fewer if they had fewer. Nothing in the file is run, and no file " +
    "of the project is changed without `--apply`. An agent that is here already is left as it is.",
  examples: [["Go on with an earlier job's work", "orcr agent import migrate.json --apply"]],
  input: {
    file: text.describe("What `agent export` wrote. - reads it from stdin."),
    apply: toggle.describe("Also make the agents' changes to the files here."),
    ...settings,
    name: settings.name.describe("Like --path, beside the caller."),
    path: settings.path.describe("Another path for the agent, or another directory for several."),
    agent: settings.agent.describe("The provider, if it has another name here."),
    cwd: settings.cwd.describe("Where they all work. Default: here, or the same subfolder as before."),
    worktree: settings.worktree.describe("Give each a worktree. Default: those that had one get a new one."),
    fallback: turnInput.fallback,
    env: turnInput.env,
  },
  positionals: ["file"],
  results: [importResult],
  errors: [...START_ERRORS, "merge_conflict", "transcript_unavailable", "agent_failed"],
  async run({ file, apply = false, ...input }, context) {
    const call = await context.connect();
    requireMayImport(call);
    const flags = await agentRequest(input, context);
    const { env } = await turnRequest(input, "", context);
    const agents = parseExport(await readUserText(file, "the export", LIMITS.export_bytes, context), file);
    return importAgents(call, agents, { flags, env, apply });
  },
});
