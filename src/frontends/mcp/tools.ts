import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod/v3";
import { clip, firstSentence } from "../../contract/clip.js";
import { durationSchema } from "../../contract/duration.js";
import { mayEdit } from "../../contract/vocabulary.js";
import { unwrap } from "../../contract/zod.js";
import type { Caller } from "../../core/rights/caller.js";
import { isObject } from "../../os/json/json.js";
import { parameterOf } from "../../verbs/shared/parameters.js";
import type { NamedVerb } from "../../verbs/shared/verb.js";

/** This verb has most of the shared parameters, so it is listed first and the others refer to its descriptions. */
const FIRST = "agent ask";
/** An agent pays for the list with every request, so it is told only of these tools, and only of these inputs. */
const FOR_AGENTS: Record<string, string[]> = {
  agent_ask: ["prompt", "name", "agent", "model", "profile", "worktree", "withChanges", "schema", "wait"],
  agent_run: ["prompt", "name", "agent", "model", "profile", "worktree"],
  agent_wait: ["target", "any", "turn", "wait", "brief"],
  agent_resume: ["target", "prompt", "wait"],
  agent_answer: ["target", "prompt", "deny"],
  agent_send: ["target", "prompt"],
  agent_kill: ["target"],
  fanout: ["items", "prompt", "agent", "profile", "worktree", "schema", "wait"],
  inbox: ["wait"],
};

/** Through this an agent reaches every other verb and input. */
const ANY_VERB: Tool = {
  name: "call",
  description:
    "Call any orcr verb with any of its inputs, such as agent ls, agent diff, agent land, verify or providers. " +
    'contract lists them, and with {"verb": "agent ask"} gives all the flags of one. Write them in camelCase.',
  inputSchema: {
    type: "object",
    properties: { verb: { type: "string" }, input: { type: "object" } },
    required: ["verb"],
  },
};
const anyVerbSchema = z.object({ verb: z.string().catch(""), input: z.unknown() }).passthrough();

/** Every tool takes it. */
const BRIEF = z.boolean().optional().describe("Whether to give only what a caller acts on, with long text cut.");

/** The verbs by tool name, each once, and without the streaming that a tool's single result can't carry. */
export function toolVerbs(all: NamedVerb[]): Map<string, NamedVerb> {
  const byLength = all.toSorted((a, b) => a.name.length - b.name.length);
  const isAlias = (verb: NamedVerb): boolean => byLength.find(({ run }) => run === verb.run) !== verb;
  const verbs = all
    .filter((verb) => !verb.cliOnly && !isAlias(verb))
    .sort((a, b) => Number(b.name === FIRST) - Number(a.name === FIRST))
    .map(({ input: { follow, ...input }, ...verb }) => ({ ...verb, input }));
  return new Map(verbs.map((verb) => [verb.name.replaceAll(" ", "_"), verb]));
}

/** The tool that a call means, and its input. */
export function toolCalled(name: unknown, given: unknown): { name: string; given: unknown } {
  const call = name === ANY_VERB.name ? anyVerbSchema.safeParse(given).data : undefined;
  if (!call) return { name: typeof name === "string" ? clip(name, 80) : "", given };
  // A model may put an input beside the verb.
  const { verb, input, ...beside } = call;
  return {
    name: clip(verb.replace(/^orcr /, "").replaceAll(" ", "_"), 80),
    given: isObject(input) ? { ...beside, ...input } : (input ?? beside),
  };
}

/** A `brief` that is no boolean stays in the input, for the verb to refuse. */
export function takeBrief(given: unknown): { brief?: boolean; input: unknown } {
  if (!isObject(given) || typeof given.brief !== "boolean") return { input: given };
  const { brief, ...input } = given;
  return { brief, input };
}

/** A model reads this list with every request, so it says each thing once, and leaves the limits to the errors. */
export function describeTools(verbs: Map<string, NamedVerb>, { agent }: Caller): Tool[] {
  const describedIn = new Map<string, string>();
  const tools = [...verbs].flatMap(([name, own]): Tool[] => {
    const verb: NamedVerb = { ...own, input: { ...own.input, brief: BRIEF } };
    const keys = agent ? FOR_AGENTS[name] : Object.keys(verb.input);
    if (!keys) return [];
    // A read-only agent would be refused a worktree.
    const offered = keys.filter((key) => key !== "worktree" || !agent || mayEdit(agent.settings.permissions));
    const parameters = offered.map((key) => parameterOf(verb, key));
    const sources = new Set<string>();
    const properties = parameters.map(({ key, description: whole, required }) => {
      const description = agent ? firstSentence(whole) : whole;
      const source = required && !agent ? undefined : describedIn.get(key + description);
      if (!source) describedIn.set(key + description, name);
      else if (key !== "brief") sources.add(source);
      return [key, { ...shapeOf(verb.input[key] as z.ZodTypeAny), ...(!source && { description }) }];
    });
    const required = parameters.filter((parameter) => parameter.required).map(({ key }) => key);
    return [
      {
        name,
        description: sources.size > 0 && !agent ? `${verb.summary} See ${[...sources].join(", ")}.` : verb.summary,
        inputSchema: {
          type: "object",
          properties: Object.fromEntries(properties),
          ...(required.length && { required }),
        },
      },
    ];
  });
  return agent ? [...tools, ANY_VERB] : tools;
}

function shapeOf(wrapped: z.ZodTypeAny): object {
  const schema = unwrap(wrapped);
  if (schema === unwrap(durationSchema) || schema instanceof z.ZodString) return { type: "string" };
  if (schema instanceof z.ZodBoolean) return { type: "boolean" };
  if (schema instanceof z.ZodNumber) return { type: schema.isInt ? "integer" : "number" };
  if (schema instanceof z.ZodEnum) return { type: "string", enum: schema.options };
  if (schema instanceof z.ZodArray) return { type: "array", items: shapeOf(schema.element) };
  if (schema instanceof z.ZodUnion) return { anyOf: schema.options.map(shapeOf) };
  return schema instanceof z.ZodRecord || schema instanceof z.ZodObject ? { type: "object" } : {};
}

const USE =
  "orcr starts other coding agents and reports their outcomes. agent_ask starts one and waits for its answer. " +
  "agent_run returns at once, and agent_wait collects. A result is JSON: read ok, then result or error.hint. " +
  "Where a text names a command, use its tool: `orcr agent wait X --fail-blocked` is agent_wait with target and " +
  "failBlocked. A duration is like 90s or 5m.";

/** What the client's model is told of the server, and of who it is itself. */
export function instructionsFor({ agent, known: [, parent] }: Caller): string {
  if (!agent) return USE;
  const identity = `You are the agent /${agent.path}, started by ${parent === undefined ? "main" : `/${parent}`}.`;
  const brief = "Results are brief: if one is cut, call what its rest names, with brief false.";
  return `${USE} ${brief} ${identity} A child's result that you don't wait for comes as a message. orcr in a shell may not work.`;
}
