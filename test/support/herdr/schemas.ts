import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import which from "which";
import type { Exchange } from "./wire.js";

/** The real herdr, if this machine has one. */
export const realHerdr = which.sync("herdr", { nothrow: true });

/** herdr's own schemas, by name: the JSON files in ORCR_TEST_HERDR_SCHEMAS, and that of a herdr on PATH, if any. */
export function publishedSchemas() {
  const folder = process.env.ORCR_TEST_HERDR_SCHEMAS ?? "";
  const files = folder ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
  const texts = files.map((name) => [name, readFileSync(join(folder, name), "utf8")]);
  if (realHerdr) texts.push([realHerdr, execFileSync(realHerdr, ["api", "schema", "--json"], { encoding: "utf8" })]);
  return texts.map(([name, text]) => ({ name, document: JSON.parse(text) }));
}

/** Gives a function that lists the requests and replies which any of the schemas rejects. */
export function trafficChecker(schemas: ReturnType<typeof publishedSchemas>) {
  // Each test file compiles these large schemas anew, and this halves that.
  const quickly = { code: { optimize: false }, validateSchema: false, messages: false };
  const ajv = new Ajv2020({ strict: false, validateFormats: false, ...quickly });
  for (const [index, { document }] of schemas.entries()) ajv.addSchema(document, `herdr${index}`);
  const rejections = (part: string, value: unknown) =>
    schemas
      .filter((_, index) => !ajv.validate(`herdr${index}#/schemas/${part}`, value))
      .map(({ name }) => `${name} rejects the ${part} ${JSON.stringify(value).slice(0, 500)}`);
  return (exchanges: Exchange[]) =>
    exchanges.flatMap(({ request, reply }) => [
      ...rejections("request", request),
      ...rejections(reply.error ? "error_response" : "success_response", reply),
    ]);
}
