import { expect } from "vitest";
import { PERMISSIONS } from "../../../src/contract/vocabulary.js";
import { PNG } from "../../support/images.js";
import type { Check, Claim } from "../trial.js";

/** The flags of a new agent that ask for each thing. */
const FLAGS: [Claim, ...string[]][] = [
  ["model", "--model", "other"],
  ["effort", "--effort", "low"],
  ["persona", "--persona", "Be brief."],
  ["allowed_tools", "--allowed-tools", "read"],
  ["mcp", "--mcp-config", '{"mcpServers": {"words": {"command": "true"}}}'],
  ["raw", "--raw"],
  ["image", "--image", "dot.png"],
  ["usage", "--max-tokens", "1000"],
  ["cost", "--max-budget-usd", "1"],
  ["task_surface", "--surface", "task", "--label", "A task"],
  ...PERMISSIONS.map((level): [Claim, ...string[]] => [level, "--permissions", level]),
];

export const manifestChecks: Check[] = [
  {
    name: "it is found, at a version that its manifest lists as tested if it is the real thing",
    async run({ setUp, subject, claims }) {
      const world = await setUp();
      const [manifest] = (await world.ok("providers", subject.provider)).providers;
      expect(manifest).toMatchObject({
        installed: true,
        tested_versions: subject.real ? expect.arrayContaining([manifest.version]) : [],
      });
      expect(manifest.logged_in).not.toBe(false);
      if (subject.real && !subject.listsNoModels) expect(manifest.models.length).toBeGreaterThan(0);
      if (subject.real && claims("effort")) expect(manifest.efforts).toContain("low");
      expect(world.model.requests).toEqual([]);
    },
  },
  {
    name: "a setting that it doesn't claim is refused before anything starts",
    async run({ setUp, claims }) {
      const world = await setUp();
      world.write("dot.png", PNG);
      for (const [claim, ...flags] of FLAGS) {
        if (!claims(claim)) await world.fails("unsupported", "agent ask -p hello", ...flags);
      }
      expect((await world.ok("agent ls --all")).agents).toEqual([]);
      expect(world.processes()).toEqual([]);
    },
  },
];
