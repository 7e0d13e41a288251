import { z } from "zod/v3";
import { bashScript } from "./shared/completion/bash.js";
import { commandsOf } from "./shared/completion/commands.js";
import { zshScript } from "./shared/completion/zsh.js";
import { defineVerb } from "./shared/verb.js";

const SCRIPTS = { bash: bashScript, zsh: zshScript };

export default defineVerb({
  summary: "Print a script that completes orcr's verbs, flags and paths in a shell.",
  examples: [
    ["In ~/.bashrc", 'eval "$(orcr completion bash)"'],
    ["In ~/.zshrc, after compinit", 'eval "$(orcr completion zsh)"'],
  ],
  input: { shell: z.enum(["bash", "zsh"]).describe("The shell to write it for.") },
  positionals: ["shell"],
  results: [],
  errors: [],
  cliOnly: true,
  async run({ shell }, { terminal, verbs }) {
    terminal?.print(SCRIPTS[shell](commandsOf(await verbs())));
    return null;
  },
});
