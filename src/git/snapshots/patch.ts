import { isUtf8 } from "node:buffer";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ChangedFile, Edit, Version } from "../../contract/changes.js";
import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { fromBytePath } from "../../os/byte-paths.js";
import { outputOf } from "../shared/git.js";
import type { Objects } from "./objects.js";

const STATUSES: Record<string, ChangedFile["status"]> = { A: "added", D: "deleted", R: "renamed" };

/** Some edits, as git compares them. */
export class Comparison {
  private constructor(
    private readonly objects: Objects,
    private readonly prefix: string,
    private readonly command: string[],
  ) {}

  /** `prefix` goes before each path in a patch, since `git apply` takes paths from the top of a repository. */
  static async of(objects: Objects, edits: Edit[], prefix: string): Promise<Comparison> {
    const side = (when: "before" | "after"): [string, Version][] =>
      edits.flatMap((edit) => (edit[when] ? [[prefix + edit.path, edit[when]]] : []));
    const trees = await objects.addTrees([side("before"), side("after")]);
    return new Comparison(objects, prefix, ["diff-tree", "-r", "--find-renames", "--no-rename-empty", ...trees]);
  }

  async files(): Promise<ChangedFile[]> {
    const fields = (await this.objects.git.fields([...this.command, "-z", "--raw", "--numstat"])).reverse();
    const nextPath = (): string => fromBytePath((fields.pop() as string).slice(this.prefix.length));
    const files: Omit<ChangedFile, "additions" | "deletions">[] = [];
    while (fields.at(-1)?.startsWith(":")) {
      const status = STATUSES[fields.pop()?.split(" ")[4]?.[0] ?? ""] ?? "modified";
      const old_path = status === "renamed" ? nextPath() : null;
      files.push({ path: nextPath(), status, old_path });
    }
    // The counts follow in the same order.
    const counted = files.map((file) => {
      const [additions = null, deletions = null] = (fields.pop() as string)
        .split("\t", 2)
        .map((n) => (n === "-" ? null : Number(n)));
      if (file.old_path !== null) fields.length -= 2;
      return { ...file, additions, deletions };
    });
    return counted.sort((a, b) => Buffer.compare(Buffer.from(a.path), Buffer.from(b.path)));
  }

  /** A patch for `git apply`. JSON can carry only text, so a file whose lines aren't UTF-8 is given as binary. */
  async patch(): Promise<string> {
    const isText = (section: string): boolean => isUtf8(Buffer.from(section, "latin1")) && !section.includes("\0");
    const sections = await this.sections(["--binary"]);
    if (sections.every(isText)) return fromBytePath(sections.join(""));
    writeFileSync(join(this.objects.folder, "info/attributes"), "* -diff\n");
    const binary = await this.sections(["--binary"]);
    return fromBytePath(sections.map((section, at) => (isText(section) ? section : binary[at])).join(""));
  }

  /** A patch to be read, which only names the binary files. */
  async readable(): Promise<string> {
    return fromBytePath((await this.sections([])).join("")).replaceAll("\0", "\ufffd");
  }

  /** The changed lines of all files, binary ones too, as far as they fit in memory. */
  async lines(): Promise<string> {
    const { stdout } = await this.objects.git.outcome([...this.command, "--patch", "--text"]);
    return stdout.replace(/^[-+ ]/gm, "");
  }

  /** One for each file, with a character for each byte. */
  private async sections(options: string[]): Promise<string[]> {
    const args = [...this.command, "--patch", ...options];
    const result = await this.objects.git.outcome(args, { encoding: "latin1" });
    if (result.stdout.length <= LIMITS.patch_bytes) return outputOf(args, result).split(/(?<=\n)(?=diff --git )/);
    throw new OrcrError("limit_exceeded", `The patch is over ${LIMITS.patch_bytes} bytes.`, {
      hint: "`orcr agent diff --stat` lists the files, and --turn N gives one turn.",
      details: { limit: "patch_bytes" },
    });
  }
}
