import { z } from "zod/v3";
import type { AddedServers } from "../../agents/launch/mcp-servers.js";
import type { Environment } from "../../os/environment.js";
import { fillServer, fillText, recipeOf, unsetVariables } from "../../providers/mcp-recipe.js";
import type { McpServer } from "../../providers/session.js";
import { word } from "./inputs.js";
import { type jsonArgument, namesFile, readJsonArgument } from "./json-argument.js";
import { userPath } from "./user-files.js";
import type { Context } from "./verb.js";

const FORMAT =
  'Write it as {"mcpServers": {"NAME": {"command": "…", "args": […], "env": {…}}}}, or with "url" and "headers".';

/** Reads `--mcp-config`, which has the format of a `.mcp.json`. What only some providers could honour is refused. */
export async function readMcpConfig(given: z.output<typeof jsonArgument>, context: Context): Promise<AddedServers> {
  const name = z
    .string()
    .regex(/^(?!orcr$)[\w-]{1,64}$/, "expected a name of letters, digits, _ and -, other than orcr");
  const file = z.object({ mcpServers: z.record(name, serverSchema(context.env)) }).describe(FORMAT);
  const { mcpServers } = await readJsonArgument("--mcp-config", given, file, context);
  const path = namesFile(given) ? userPath(given, context) : null;
  return Object.fromEntries(
    Object.entries(mcpServers).map(([name, written]) => [
      name,
      { server: fillServer(written, context.env), recipe: recipeOf(name, written, context.env, path) },
    ]),
  );
}

function serverSchema(variables: Environment): z.ZodType<McpServer, z.ZodTypeDef, unknown> {
  const value = fillable(variables);
  const values = z.record(value).optional();
  return z
    .object({
      type: z.enum(["stdio", "http"]).optional(),
      command: value.refine((text) => fillText(text, variables) !== "", "expected a command").optional(),
      args: z.array(value).optional(),
      env: values,
      url: value.refine((text) => URL.canParse(fillText(text, variables)), "expected a URL").optional(),
      headers: values,
    })
    .strict()
    .transform(({ command, args, env, url, headers }, problems) => {
      if (command && !(url ?? headers)) return { command, args: args ?? [], env: env ?? {} };
      if (url && !(command ?? args ?? env)) return { url, headers: headers ?? {} };
      problems.addIssue({ code: "custom", message: "expected either command, args and env, or url and headers" });
      return z.NEVER;
    });
}

/** A text whose variables are all set. */
function fillable(variables: Environment): z.ZodType<string, z.ZodTypeDef, string> {
  return word.superRefine((text, problems) => {
    for (const name of unsetVariables(text, variables))
      problems.addIssue({ code: "custom", message: `the variable ${name} is not set` });
  });
}
