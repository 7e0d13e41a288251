import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { bundleWorkflowCode } from "@temporalio/worker";

// Part of the build. A worker could do this itself, but it would add seconds to each restart.
const { code } = await bundleWorkflowCode({ workflowsPath: fileURLToPath(new URL("workflows.js", import.meta.url)) });
writeFileSync(new URL("workflow-bundle.js", import.meta.url), code);
