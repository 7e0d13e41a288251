import type * as Api from "./api.js";
import { callVerb, scope, streamVerb } from "./call.js";
import { SdkError } from "./error.js";
import { METHODS } from "./generated-methods.js";
import type { Client } from "./handles.js";

const REMEMBERED_WARNINGS = 1000;

export function createOrcr({ env = {}, cwd, onWarning = warnOnce }: Api.OrcrOptions = {}): Api.Orcr {
  const client: Client = {
    env,
    cwd,
    onWarning,
    call: (name, input, schema) => callVerb(client, name, input, { schema }),
    stream: (name, input) => streamVerb(client, name, input),
    method: (name) => (input) => (input?.stream || input?.follow ? client.stream : client.call)(name, input ?? {}),
  };
  const methods = { scope };
  // The names are sorted, so a verb such as `skill` is in place before `skill install` becomes its property.
  for (const name of METHODS) place(methods, name.split(" "), client.method(name));
  return methods as Api.Orcr;
}

function place(group: object, [word = "", ...rest]: string[], method: object): void {
  const members = group as Record<string, object>;
  members[word] ??= rest.length === 0 ? method : {};
  if (rest.length > 0) place(members[word], rest, method);
}

const warned = new Set<string>();

function warnOnce(message: string): void {
  if (warned.has(message)) return;
  if (warned.size >= REMEMBERED_WARNINGS) warned.clear();
  warned.add(message);
  process.emitWarning(message, "OrcrWarning");
}

export const orcr: typeof Api.orcr = createOrcr();

export const OrcrError = SdkError;

export const loopNameFrom: typeof Api.loopNameFrom = (path) => path.replace(/^\//, "").replace(/\/.*/s, "");
