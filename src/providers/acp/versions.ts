import { OrcrError } from "../../contract/errors.js";

/** The first version number in a program's output. */
export function versionIn(text: string): string | null {
  return /\d+\.\d+\S*/.exec(text)?.[0] ?? null;
}

/** Gives the major version. Throws for an unknown one, which may ignore the settings that confine the agent. */
export function requireKnownMajor(name: string, version: string | null, known: number[]): number {
  const major = Number.parseInt(version ?? "", 10);
  if (known.includes(major)) return major;
  const wanted = known.map((one) => `${one}.x`).join(" or ");
  throw new OrcrError("unsupported", `orcr can't confine ${name} ${version ?? "of an unknown version"}.`, {
    hint: `Install ${name} ${wanted}, upgrade orcr, or pass --permissions bypass.`,
    details: { provider: name, version },
  });
}
