import type { ToolCallUpdate } from "@agentclientprotocol/sdk/unstable";
import type { ToolUse } from "../../contract/session.js";

/** The protocol need not name a tool or give its input. Its kind and its title then stand in. */
export function toolUseOf({ name, kind, title, rawInput, locations }: ToolCallUpdate): ToolUse {
  const paths = locations?.map((location) => location.path) ?? [];
  return {
    tool: name ?? kind ?? title ?? "other",
    input: rawInput ?? { title: title ?? null, paths },
  };
}

export function isEdit({ kind }: ToolCallUpdate): boolean {
  return kind === "edit" || kind === "delete" || kind === "move";
}

/** The files that a call names, as it spells them. */
export function namedPaths({ locations, content }: ToolCallUpdate): string[] {
  const named = [...(locations ?? []), ...(content ?? []).filter((item) => item.type === "diff")];
  return named.map(({ path }) => path).filter(Boolean);
}

export function resultOf({ content, rawOutput }: ToolCallUpdate): string {
  const texts = (content ?? []).flatMap((item) =>
    item.type === "content" && item.content.type === "text" ? item.content.text : [],
  );
  if (texts.length > 0 || rawOutput === undefined) return texts.join("\n");
  return typeof rawOutput === "string" ? rawOutput : JSON.stringify(rawOutput);
}
