import { z } from "zod/v3";
import { resultKind } from "../contract/envelope.js";
import { manifestSchema } from "../contract/manifest.js";
import { listManifests } from "../services/status/manifests.js";
import { text, toggle } from "./shared/inputs.js";
import { defineVerb } from "./shared/verb.js";

const providersResult = resultKind("providers", () => ({ providers: z.array(manifestSchema) }));

export default defineVerb({
  summary: "Show which providers are installed, and what each can do on each host.",
  details: "What a CLI says of its version, login and models is kept for an hour. Asking it costs no tokens.",
  examples: [["List the installed ones", "orcr providers | jq -r '.result.providers[] | select(.installed).name'"]],
  input: {
    name: text.optional().describe("Only this provider."),
    refresh: toggle.describe("Ask the CLIs again."),
  },
  positionals: ["name"],
  results: [providersResult],
  errors: [],
  run: async (input, context) => ({ result: { providers: await listManifests(await context.connect(), input) } }),
});
