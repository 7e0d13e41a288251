import { existsSync } from "node:fs";
import { join } from "node:path";
import { userHome } from "../../os/environment.js";
import { projectFolders, realPathOf } from "../../os/files.js";
import type { Setup } from "../acp/adapter.js";
import { refuseUntrusted } from "../acp/setup.js";
import type { Installation } from "../shared/provider.js";
import type { Launch } from "../shared/session.js";

const MODES = { plan: "plan", read_only: "ask", workspace: "agent", edit: "agent", bypass: "agent" };

/** What can make Cursor run a program or skip an approval. It also runs the hooks that are meant for Claude Code. */
const SETTINGS = [
  ...["cli.json", "hooks.json", "mcp.json", "sandbox.json", "settings.json", "plugins"].map(
    (name) => `.cursor/${name}`,
  ),
  ...[".claude/settings.json", ".claude/settings.local.json"],
];

export async function setUp(launch: Launch): Promise<Setup> {
  if (!launch.loadsProject) await withoutProject(launch);
  return {
    mode: MODES[launch.permissions],
    // Its commands inherit its whole environment, so every secret but its own key is removed from that.
    unset: launch.bounds?.withheld.filter((name) => !name.startsWith("CURSOR_")),
    readsInstructions: true,
  };
}

/** Cursor has no known way to leave a project's settings out, so it isn't started where there are any. */
export async function withoutProject<Source extends Installation>(source: Source): Promise<Source> {
  const folders = projectFolders(source.cwd).filter((folder) => folder !== realPathOf(userHome(source.env)));
  const found = folders.flatMap((folder) => SETTINGS.map((name) => join(folder, name))).filter(existsSync);
  refuseUntrusted("cursor", found, "another provider");
  return source;
}
