// Claude's prompt box interprets some pasted text as commands or attachments. This escapes such text, and unescapes it.

/** The one blank that Claude neither trims nor removes. */
const BLANK = "\u2800";

/** The prefix of the prompts that Claude sends to itself. */
export const OWN_PROMPT = "<task-notification>";

const COMMAND = /^\s*([/!]|(exit|quit|:w?q!?)\s*$)/i;
/** Claude would attach the image in place of its path. */
const IMAGE_PATH = /\.(png|jpe?g|gif|webp)['"]?(?= *$| +\/)/gim;
/** Enter would complete this word, or after a backslash begin a new line. */
const OPEN_END = /(^|\s)[:@#/]\S*$|\\$/;
const GUARDS = new RegExp(`^${BLANK}| ${BLANK}(?= *$| +/)`, "gm");
const COLLAPSED = /^\s*<pasted_content id="(\w+)">\n(.*)\n<\/pasted_content id="\1">\s*$/s;

/** Claude removes these, except from an emoji or a script that needs them. */
const INVISIBLE = /[^\P{Cf}\u200c\u200d]|(?<![^\0-\x7f])[\u200c\u200d]/gu;

export const ALTERED = { pattern: new RegExp(`\\t|${INVISIBLE.source}`, "u"), name: "tabs or invisible characters" };

export function asText(text: string): string {
  const visible = text.replace(INVISIBLE, "").replace(IMAGE_PATH, `$& ${BLANK}`);
  return `${COMMAND.test(visible) || visible.trimStart().startsWith(OWN_PROMPT) ? BLANK : ""}${visible}${OPEN_END.test(visible) ? " " : ""}`;
}

/** A prompt as its sender wrote it, without what `asText` and Claude have put around it. */
export function asWritten(prompt: string): string {
  return (COLLAPSED.exec(prompt)?.[2] ?? prompt).replace(GUARDS, "");
}
