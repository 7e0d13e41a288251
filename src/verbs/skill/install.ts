import { resolve } from "node:path";
import { z } from "zod/v3";
import { resultKind } from "../../contract/envelope.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { userHome } from "../../os/environment.js";
import { BUILT_IN_PROVIDERS } from "../../providers/registry.js";
import { refuseInSandbox } from "../../services/runtime/runtime.js";
import { toggle } from "../shared/inputs.js";
import { INSTALL_STATUSES, installSkill, readSkill, SKILL_FILE } from "../shared/skill.js";
import { defineVerb } from "../shared/verb.js";

const fileSchema = z.lazy(() =>
  z.object({
    provider: z.string(),
    path: z.string(),
    status: z.enum(INSTALL_STATUSES),
    backup: z.string().nullable().describe("Where the different file that was there has gone."),
  }),
);

const installationResult = resultKind("skill_installation", () => z.object({ files: z.array(fileSchema) }));

export default defineVerb({
  summary: "Put the skill where agents look for skills.",
  details: "Run it again after an upgrade. A file that differs is kept beside the new one. No settings are changed.",
  examples: [
    ["For all your projects", "orcr skill install"],
    ["For everyone who works on this one", "orcr skill install --project"],
  ],
  input: { project: toggle.describe("Install it in this directory, to be committed, instead of in your home.") },
  results: [installationResult],
  errors: [],
  async run({ project }, context) {
    const { caller, runtime, env, cwd } = await context.connect({ despiteConfig: true });
    refuseInSandbox(runtime);
    requireUnconfined(caller, "install a skill");
    const { text } = readSkill();
    const files = BUILT_IN_PROVIDERS.flatMap(({ name, skills }) => {
      if (!skills) return [];
      const moved = !project && skills.homeVariable && env[skills.homeVariable];
      const folder = moved || resolve(project ? cwd() : userHome(env), skills.folder);
      const path = resolve(folder, "skills", SKILL_FILE);
      return { provider: name, path, ...installSkill(path, text) };
    });
    return { result: { files } };
  },
});
