import { stripVTControlCharacters } from "node:util";
import { isJson, readJson } from "./json.js";
import { readBullets, readLines, readNulSeparated } from "./lines.js";
import { type List, listError, opensCell } from "./list.js";
import { readTable } from "./table.js";
import { isYaml, readYaml } from "./yaml.js";

const FENCE = /^[ \t]*```([\w-]*)[ \t]*$/gm;
/** A Markdown file's own keys. In a stream of YAML documents, more keys would follow. */
const FRONT_MATTER = /^---\n[\w-]+:.*\n((?!---\n).*\n){0,50}---\n(?=\s*(#+ .*\n\s*)*([-*+]|\d+\.) )/;

/** Reads a list as people and tools write one. What has the marks of no other format is one item a line. */
export async function parseItems(given: List): Promise<unknown[]> {
  if (given.text.includes("\0")) return readNulSeparated(given);
  const text = given.text.replace(/\r\n?/g, "\n");
  if (given.format === "lines") return readLines({ ...given, text });
  const list = withoutFence({ ...given, text: stripVTControlCharacters(text) });
  if (list.text.trim() === "") return [];
  const { format } = list;
  if (format === "table" || format === "rows") return (await readTable(list)) ?? [];
  if (!format && FRONT_MATTER.test(list.text) && !/^ya?ml$/.test(list.label))
    return parseItems({ ...list, text: list.text.replace(FRONT_MATTER, (above) => above.replace(/.+/g, "")) });
  if (format ? format === "yaml" : isYaml(list)) return readYaml(list);
  if (format || isJson(list)) return readJson(list);
  return readBullets(list) ?? (await readTable(list)) ?? readLines(list);
}

/** A list that an agent wrote often comes as a Markdown code block. Its lines keep their numbers. */
function withoutFence(list: List): List {
  const [before = "", language = "", inside, , after = "", ...more] = list.text.split(FENCE);
  if (inside === undefined) return list;
  if (more.length === 0 && `${before}${after}`.trim() === "")
    return { ...list, text: before + inside, label: language.toLowerCase() || list.label };
  // It is part of an item.
  if (before.trim() !== "" && (!/^```/m.test(list.text) || opensCell(before))) return list;
  throw listError(
    "it has a ``` code block and other text beside it",
    "Give only the list. To have an agent write one, use --schema and take its result.output.",
  );
}
