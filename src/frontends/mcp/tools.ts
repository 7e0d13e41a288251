import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod/v3";
import { durationSchema } from "../../contract/duration.js";
import { unwrap } from "../../contract/zod.js";
import type { Caller } from "../../core/rights/caller.js";
import { confined } from "../../core/rights/rights.js";
import { parametersOf } from "../../verbs/shared/parameters.js";
import type { NamedVerb } from "../../verbs/shared/verb.js";

/** This verb has most of the shared parameters, so it is listed first and the others refer to its descriptions. */
const FIRST = "agent ask";
/** The verbs that an agent is told of: those for delegating. The rest run the installation or programs, or move sessions. */
const FOR_AGENTS = /^(agent(?! (adopt|export|import)$)|work|inbox|fanout|verify|providers)( |$)/;
/** Parameters that need `bypass`, and so are not listed for other agents. */
const UNCONFINED_PARAMETERS = [
  "promptFile",
  "image",
  "env",
  "check",
  "setup",
  "raw",
  "mcpConfig",
  "trustProject",
  "keepProcesses",
  "allow",
  "unmanaged",
];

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

/** A model reads this list with every request, so it says each thing once, and leaves the limits to the errors. */
export function describeTools(verbs: Map<string, NamedVerb>, caller: Caller): Tool[] {
  const listed = [...verbs].filter(([, verb]) => !caller.agent || FOR_AGENTS.test(verb.name));
  const refused = confined(caller) ? UNCONFINED_PARAMETERS : [];
  const describedIn = new Map<string, string>();
  return listed.map(([name, verb]) => {
    const parameters = parametersOf(verb).filter(({ key }) => !refused.includes(key));
    const sources = new Set<string>();
    const properties = parameters.map(({ key, description, required }) => {
      const source = required ? undefined : describedIn.get(key + description);
      if (source) sources.add(source);
      else describedIn.set(key + description, name);
      return [key, { ...shapeOf(verb.input[key] as z.ZodTypeAny), ...(!source && { description }) }];
    });
    const required = parameters.filter((parameter) => parameter.required).map(({ key }) => key);
    return {
      name,
      description: sources.size > 0 ? `${verb.summary} See ${[...sources].join(", ")}.` : verb.summary,
      inputSchema: { type: "object", properties: Object.fromEntries(properties), ...(required.length && { required }) },
    };
  });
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
  return `${USE} ${identity} A child's result that you don't wait for comes as a message. orcr in a shell may not work.`;
}
