import { z } from "zod/v3";
import { agentSchema, type ManagedAgent } from "./agent.js";
import { resultKind } from "./envelope.js";
import { loopSchema } from "./loop.js";
import { runSchema } from "./run.js";
import { blockedSchema } from "./session.js";

export const treeResult = resultKind("tree", () => ({
  agents: z.array(agentSchema).describe("In the order of their paths."),
  runs: z.array(runSchema).describe("Of workflows and loops, in the order of their paths."),
  loops: z.array(loopSchema).describe("By name."),
  needs_input: z
    .array(z.object({ id: z.string().uuid(), path: z.string(), blocked: blockedSchema }))
    .describe("The agents that are blocked, and what each asks."),
  truncated: z.boolean().describe("Whether the oldest of those that have ended were left out, being too many."),
}));

export interface Tree extends z.infer<typeof treeResult.schema> {
  agents: ManagedAgent[];
}
