import { resolve } from "node:path";
import type { Answer } from "../../../contract/session.js";
import { runProgramSync } from "../../../os/run.js";
import { accessTo } from "../../shared/bounds.js";
import { whyNoBubblewrap } from "../../shared/bubblewrap.js";
import type { Installation, Refusal } from "../../shared/provider.js";
import type { Launch } from "../../shared/session.js";
import { isReadOnly } from "./allowed-tools.js";

// Where Codex's sandbox doesn't work, its patches fail too. So it is made to ask about each one, and orcr answers.

const TRIAL_DEADLINE_MS = 10_000;

/** If orcr's own trial of bubblewrap fails, Codex is tried too: it bundles one, and needs less of the system. */
export function whyNoSandbox({ command, env }: Installation): Refusal | null {
  const lack = whyNoBubblewrap(env);
  if (lack === null) return null;
  const trial = [...command, "sandbox", "--permission-profile=:read-only", "/bin/sh", "-c", ":"];
  return runProgramSync(trial, env, TRIAL_DEADLINE_MS).ok ? null : lack;
}

export function editsUnsandboxed(launch: Launch): boolean {
  return launch.bounds?.sandboxed === false && !isReadOnly(launch);
}

/**
 * orcr's own answer to a request for approval, or null if the caller must answer. `paths` are those that a patch
 * changes, and null for any other request.
 */
export function verdictOn(launch: Launch, paths: string[] | null): Answer | null {
  const { bounds, cwd, permissions } = launch;
  if (bounds === null) return null;
  const isWithin = paths?.length && paths.every((path) => accessTo(bounds, resolve(cwd, path)) === "write");
  if (editsUnsandboxed(launch) && isWithin) return { kind: "permission", allow: true, reason: null };
  if (permissions === "edit") return null;
  return { kind: "permission", allow: false, reason: `That is more than ${permissions} allows.` };
}
