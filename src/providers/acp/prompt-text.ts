import type { ContentBlock } from "@agentclientprotocol/sdk/unstable";
import type { Message } from "../../contract/session.js";
import { sha256 } from "../../os/hash.js";
import type { Launch } from "../shared/session.js";
import { describeBounds, type InstructionFiles, systemPromptFor } from "../shared/system-prompt.js";

/** Agents trim a prompt and run it as a command if it then starts with one of these. The protocol has no escape. */
const COMMAND = /^\s*[/$]/;
/** A zero-width space, which trimming leaves in place. */
const GUARD = "\u200b";
const NOTE = /^<orcr_note>.*?<\/orcr_note>\n*/s;

export function promptBlocks({ text, raw, images }: Message, note?: string): ContentBlock[] {
  const texts = [note ?? [], !raw && COMMAND.test(text) ? GUARD + text : text].flat();
  return [
    ...texts.map((text) => ({ type: "text" as const, text })),
    ...images.map(({ mediaType, base64 }) => ({ type: "image" as const, mimeType: mediaType, data: base64 })),
  ];
}

/** A replayed prompt as its sender wrote it. */
export function originalPrompt(replayed: string): string {
  const text = replayed.replace(NOTE, "");
  return text.startsWith(GUARD) && COMMAND.test(text.slice(1)) ? text.slice(1) : text;
}

/**
 * The protocol has no system prompt, so that text goes before the first prompt, and again whenever it has changed. Null
 * if the launch's memo shows that the session already has it.
 */
export function systemPromptNote(launch: Launch, files: InstructionFiles): { text: string; memo: string } | null {
  const systemPrompt = systemPromptFor(launch, files);
  const digest = sha256(systemPrompt);
  if (digest === (launch.memo ?? sha256(""))) return null;
  const preface = launch.memo ? "Earlier notes from orcr no longer apply.\n\n" : "";
  return { text: note(preface + systemPrompt), memo: digest };
}

/** The prompt for an agent that ends its turn at a denial, before its model has heard of it. */
export function denialNote(launch: Launch): string {
  const why = describeBounds(launch) || "You can only read, and credentials are hidden.";
  return note(`That call was refused. ${why} Go on without it.`);
}

function note(text: string): string {
  return `<orcr_note>\n${text.replaceAll("</orcr_note>", "")}\n</orcr_note>`;
}
