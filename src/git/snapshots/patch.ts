import type { ChangedFile, Edit } from "../../contract/changes.js";
import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { fromBytePath, isText } from "../../os/byte-paths.js";
import { type Git, outputOf } from "../shared/git.js";
import type { Objects } from "./objects.js";
import { type TreeFile, writeTree } from "./trees.js";

const STATUSES: Record<string, ChangedFile["status"]> = { A: "added", D: "deleted", R: "renamed" };

/** Some edits, as git compares them. */
export class Comparison {
  private readonly command: string[];
  private readonly removesLink: boolean;

  /** `prefix` goes before each path in a patch, since `git apply` takes paths from the top of a repository. */
  constructor(
    private readonly objects: Objects,
    edits: Edit[],
    private readonly prefix: string,
  ) {
    const side = (when: "before" | "after"): TreeFile[] =>
      edits.flatMap((edit) => (edit[when] ? [[prefix + edit.path, edit[when]]] : []));
    const trees = [writeTree(objects, side("before")), writeTree(objects, side("after"))];
    this.command = ["diff-tree", "-r", "--find-renames", "--no-rename-empty", ...trees];
    this.removesLink = edits.some(({ before, after }) => before?.mode === "120000" && !after);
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
    // `git apply` refuses a folder in the place of a link that was renamed.
    const sections = await this.sections(this.removesLink ? ["--binary", "--no-renames"] : ["--binary"]);
    if (sections.every(isText)) return fromBytePath(sections.join(""));
    // How alike git finds two files depends on whether they are binary, so with renames the two lists would not line up.
    const options = ["--binary", "--no-renames"];
    const allBinary = this.objects.git.configured([["diff.default.binary", "true"]]);
    const [text, binary] = await Promise.all([this.sections(options), this.sections(options, allBinary)]);
    return fromBytePath(text.map((section, at) => (isText(section) ? section : binary[at])).join(""));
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
  private async sections(options: string[], git: Git = this.objects.git): Promise<string[]> {
    const args = [...this.command, "--patch", ...options];
    const result = await git.outcome(args, { encoding: "latin1" });
    if (result.stdout.length <= LIMITS.patch_bytes) return outputOf(args, result).split(/(?<=\n)(?=diff --git )/);
    throw new OrcrError("limit_exceeded", `The patch is over ${LIMITS.patch_bytes} bytes.`, {
      hint: "`orcr agent diff --stat` lists the files, and --turn N gives one turn.",
      details: { limit: "patch_bytes" },
    });
  }
}
