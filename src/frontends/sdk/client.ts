import type { Orcr, OrcrOptions } from "./api.js";
import { callVerb } from "./call.js";
import { METHODS } from "./generated-methods.js";
import type { Client, Input } from "./handles.js";
import { scope } from "./scope.js";
import { streamVerb } from "./stream.js";

const REMEMBERED_WARNINGS = 1000;

export function createOrcr({ env = {}, cwd, onWarning = warnOnce }: OrcrOptions = {}): Orcr {
  const client: Client = {
    env,
    cwd,
    onWarning,
    call: (name, input, schema) => callVerb(client, name, input, { schema }),
    stream: (name, input) => streamVerb(client, name, input),
    method: (name) => (input) => (input?.stream || input?.follow ? client.stream : client.call)(name, input ?? {}),
  };
  const orcr = { scope };
  for (const name of METHODS) place(orcr, name.split(" "), client.method(name));
  return orcr as Orcr;
}

/** The names are sorted, so a verb such as `skill` is in place before `skill install` becomes its property. */
function place(holder: object, [word = "", ...rest]: string[], method: (input?: Input) => unknown): void {
  const members = holder as Record<string, object>;
  if (rest.length === 0) members[word] = method;
  else {
    members[word] ??= {};
    place(members[word], rest, method);
  }
}

const warned = new Set<string>();

function warnOnce(message: string): void {
  if (warned.has(message)) return;
  if (warned.size >= REMEMBERED_WARNINGS) warned.clear();
  warned.add(message);
  process.emitWarning(message, "OrcrWarning");
}
