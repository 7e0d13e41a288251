import { secretVariables } from "../../os/secrets/secrets.js";
import type { Setup } from "../acp/adapter.js";
import { noticesWithoutMcp, withholdFromBash } from "../acp/confinement.js";
import type { Launch } from "../shared/session.js";
import { writePolicy } from "./policy.js";
import { maskVariables, whyUntrusted } from "./project.js";

export function setUp(launch: Launch, folder: string): Setup {
  const { bounds, loadsProject, cwd } = launch;
  const distrust = whyUntrusted(launch);
  const trust = { GEMINI_CLI_TRUST_WORKSPACE: String(distrust === null) };
  const notices = distrust === null ? [] : noticesWithoutMcp("gemini", launch, distrust);
  // Its edit tools keep to these folders in every mode.
  const folders = (bounds?.writable ?? launch.add_dirs).filter((path) => path !== cwd);
  const included = folders.map((path) => `--include-directories=${path}`);
  if (!bounds) return { args: ["--approval-mode=yolo", ...included], env: trust, notices };

  const { env, masked } = loadsProject ? { env: {}, masked: [] } : maskVariables(launch);
  if (masked.length > 0) notices.push(`The project is not trusted, so gemini runs without ${masked.join(", ")}.`);
  const withheld = [...bounds.withheld, ...secretVariables(env), ...Object.keys(env).filter((name) => !env[name])];
  // Listing a folder reads its GEMINI.md, which may link to a hidden file, and Gemini doesn't say which folder.
  const unsafeTools = distrust === null && !loadsProject ? ["list_directory"] : [];
  return {
    args: ["--approval-mode=default", `--admin-policy=${writePolicy(launch, folder, unsafeTools)}`, ...included],
    env: { ...env, ...trust, ...withholdFromBash(withheld, "GEMINI_CLI_IN_SHELL", folder) },
    notices,
    readsInstructions: distrust === null,
  };
}
