import { rmSync } from "node:fs";
import { OrcrError } from "../../contract/errors.js";
import { makePrivateDirectory } from "../../os/files.js";
import { Home } from "../../os/home.js";
import type { Launch } from "../shared/session.js";
import type { Adapter, Setup } from "./adapter.js";

export interface TurnSetup extends Setup {
  folder: string;
  /** Removes that folder. */
  clear(): void;
}

/** Prepares the start of a turn's process. */
export async function setUpTurn(adapter: Adapter, launch: Launch): Promise<TurnSetup> {
  // This is in a folder that is hidden from every agent.
  const folder = new Home(launch.env).lastingFile("acp", launch.env.ORCR_ID ?? "");
  const clear = (): void => rmSync(folder, { recursive: true, force: true });
  clear();
  try {
    return { ...(await adapter.setUp?.(launch, makePrivateDirectory(folder))), folder, clear };
  } catch (thrown) {
    clear();
    throw thrown;
  }
}

/** Throws if there are `files` of an untrusted project that the agent can't be told to leave out. */
export function refuseUntrusted(agent: string, files: string[], alternative: string): void {
  if (files.length === 0) return;
  throw new OrcrError("unsupported", `The project is not trusted, and ${agent} would load ${files.join(", ")}.`, {
    hint: `Read those and pass --trust-project, or use ${alternative}.`,
    details: { files },
  });
}

/** Gives the major version. Throws for an unknown one, which may ignore the settings that confine the agent. */
export function requireKnownMajor(name: string, version: string | null, known: number[]): number {
  const major = Number.parseInt(version ?? "", 10);
  if (known.includes(major)) return major;
  const wanted = known.map((one) => `${one}.x`).join(" or ");
  throw new OrcrError("unsupported", `orcr can't confine ${name} ${version ?? "of an unknown version"}.`, {
    hint: `Install ${name} ${wanted}, upgrade orcr, or pass --permissions bypass.`,
    details: { provider: name, version },
  });
}

export function requireOldest(name: string, version: string | null, oldest: string): void {
  if (version !== null && version.localeCompare(oldest, "en", { numeric: true }) >= 0) return;
  throw new OrcrError(
    "unsupported",
    `${name} ${version ?? "of an unknown version"} doesn't say when a turn has failed.`,
    {
      hint: `Upgrade ${name} to ${oldest} or later.`,
      details: { provider: name, version },
    },
  );
}
