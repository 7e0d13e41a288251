import { readdirSync, readFileSync } from "node:fs";

export const TIME = "2030-01-02T03:04:05.000Z";

/** The envelopes that the tests of the verbs have pinned, with values in place of their masks. */
export function sampleEnvelopes() {
  const files = readdirSync("golden", { recursive: true, encoding: "utf8" }).sort();
  return files
    .filter((file) => file.endsWith(".json") && !/^(errors\/(?!timeout|not_found|blocked)|contract|skill\.)/.test(file))
    .map((file) => ({ name: file.replace(".json", ""), envelope: sample(file) }))
    .filter(({ envelope }) => envelope.v === 1);
}

export function sample(file: string) {
  const text = readFileSync(`golden/${file}`, "utf8")
    .replace(/<id (\d+)>/g, (_, number) => `${number.padStart(8, "0")}-0000-4000-8000-000000000000`)
    .replaceAll("<time>", TIME)
    .replace(/"<(ms|pid)>"/g, "1");
  return JSON.parse(text);
}

/** The envelope of a turn that has these fields. */
export function turnWith(fields: object) {
  const envelope = sample("agent/ask.json");
  return { ...envelope, result: { ...envelope.result, ...fields } };
}

export function fanoutOf(turns: object[], item = (index: number): unknown => `src/module/file${index}.ts`) {
  const envelope = sample("fanout.json");
  const [{ turn }] = envelope.result.items;
  const items = turns.map((fields, index) => ({
    index,
    item: item(index),
    turn: { ...turn, agent: { ...turn.agent, path: `fanout_abcde/${index}` }, ...fields },
  }));
  return { ...envelope, ok: true, error: null, result: { ...envelope.result, items } };
}
