import { z } from "zod/v3";
import type { Environment } from "../../os/environment.js";
import type { McpServer } from "../../providers/session.js";
import { word } from "./inputs.js";
import { type jsonArgument, readJsonArgument } from "./json-argument.js";
import type { Context } from "./verb.js";

const FORMAT =
  'Write it as {"mcpServers": {"NAME": {"command": "…", "args": […], "env": {…}}}}, or with "url" and "headers".';
const VARIABLE = /\$\{(\w+)(?::-([^}]*))?\}/g;

/** Reads `--mcp-config`, which has the format of a `.mcp.json`. What only some providers could honour is refused. */
export async function readMcpConfig(
  given: z.output<typeof jsonArgument>,
  context: Context,
): Promise<Record<string, McpServer>> {
  const name = z
    .string()
    .regex(/^(?!orcr$)[\w-]{1,64}$/, "expected a name of letters, digits, _ and -, other than orcr");
  const file = z.object({ mcpServers: z.record(name, serverSchema(context.env)) }).describe(FORMAT);
  return (await readJsonArgument("--mcp-config", given, file, context)).mcpServers;
}

function serverSchema(variables: Environment): z.ZodType<McpServer, z.ZodTypeDef, unknown> {
  const value = expanded(variables);
  const values = z.record(value).optional();
  return z
    .object({
      type: z.enum(["stdio", "http"]).optional(),
      command: value.pipe(z.string().min(1)).optional(),
      args: z.array(value).optional(),
      env: values,
      url: value.pipe(z.string().url()).optional(),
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

/** Text with `${NAME}` and `${NAME:-default}` filled in here, so that it means the same to every provider. */
function expanded(variables: Environment): z.ZodType<string, z.ZodTypeDef, string> {
  return word.transform((text, problems) =>
    text.replace(VARIABLE, (_, name: string, fallback: string | undefined) => {
      const found = variables[name] || (fallback ?? variables[name]);
      if (found === undefined) problems.addIssue({ code: "custom", message: `the variable ${name} is not set` });
      return found ?? "";
    }),
  );
}
