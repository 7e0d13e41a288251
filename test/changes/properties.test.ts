import { mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { reversed } from "../../src/contract/changes.js";
import { Comparison } from "../../src/git/snapshots/patch.js";
import { obstructed, writeEdits } from "../../src/git/snapshots/restore.js";
import { locate, parentOf } from "../../src/os/byte-paths.js";
import { runs } from "../support/seeds.js";
import { contentsOf, createBench } from "./setup.js";

// Paths and contents have one character for each byte.

type File = [path: string, kind: string, bytes: string];

const pathOf = (names: string[]) =>
  fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/"));

/** Makes the folder hold these files. One that an earlier one is in the way of is left out. */
function fill(root: string, files: File[]) {
  for (const name of readdirSync(root, "latin1")) if (name !== ".git") rmSync(locate(root, name), { recursive: true });
  const made: string[] = [];
  for (const [path, kind, bytes] of files) {
    if (made.some((one) => `${one}/`.startsWith(`${path}/`) || path.startsWith(`${one}/`))) continue;
    made.push(path);
    mkdirSync(locate(root, parentOf(path)), { recursive: true });
    if (kind === "link") symlinkSync(Buffer.from(`to${bytes.replaceAll("\0", "")}`, "latin1"), locate(root, path));
    else writeFileSync(locate(root, path), bytes, { encoding: "latin1", mode: kind === "program" ? 0o755 : 0o644 });
  }
}

test("a patch leads from the files before to those after, and the reversed edits lead back", async () => {
  const path = pathOf([
    "a",
    "b",
    "a b",
    " b",
    "new\nline",
    '"q\\',
    "caf\xc3\xa9",
    "caf\xe9",
    "-x",
    ":(top)",
    "*",
    "t\t",
  ]);
  const line = fc.constantFrom("one\n", "two\r\n", "\n", "\r", "end", "\xe9\n", "\xc3\xa9\n", "\0", "diff --git a b\n");
  const bytes = fc.array(line, { maxLength: 8 }).map((lines) => lines.join(""));
  const kind = fc.constantFrom("file", "file", "file", "program", "link");
  const file = fc.tuple(path, kind, bytes);
  const mutation = fc.oneof(
    fc.constant((old: File): File[] => [old]),
    fc.constant((): File[] => []),
    bytes.map((more) => (old: File): File[] => [[old[0], old[1], old[2] + more]]),
    kind.map((other) => (old: File): File[] => [[old[0], other, old[2]]]),
    fc.tuple(path, bytes).map(([to, more]) => (old: File): File[] => [[to, old[1], old[2] + more.slice(0, 4)]]),
    fc.constant((old: File): File[] => [[`${old[0]}/within`, old[1], old[2]]]),
    fc.constant((old: File): File[] => [[parentOf(old[0]) || "moved", old[1], old[2]]]),
    file.map((added) => (old: File) => [old, added]),
  );
  const bench = createBench();
  // A rename that git finds only as long as it takes these files for text.
  const crlf = "\r\n".repeat(40);
  const renamed = [
    ["a", "file", `\xe9 is a line\n${crlf}`],
    (): File[] => [["z", "file", `\xe9 is a line\n${crlf}`.replaceAll("\r", "")]],
  ];
  const examples = [[[renamed, [["m", "file", "\xe9"], (): File[] => []]]]] as never;
  const property = fc.asyncProperty(
    fc.array(fc.tuple(file, mutation), { minLength: 4, size: "+1", maxLength: 20 }),
    async (plan) => {
      fill(
        bench.top,
        plan.map(([old]) => old),
      );
      const before = contentsOf(bench.top);
      const snapshot = await bench.snapshot();
      fill(
        bench.top,
        plan.flatMap(([old, mutate]) => mutate(old)),
      );
      const after = contentsOf(bench.top);
      const { objects, edits } = await bench.measure(snapshot);
      const patch = await new Comparison(objects, edits, "").patch();

      expect(obstructed(bench.top, reversed(edits))).toEqual([]);
      await writeEdits(objects, bench.top, reversed(edits), true);
      expect(contentsOf(bench.top)).toEqual(before);
      if (patch !== "") bench.sh("git apply", bench.top, patch);
      expect(contentsOf(bench.top)).toEqual(after);
    },
  );
  await fc.assert(property, { ...runs(25), examples });
});

test("a snapshot leaves out just what git ignores, also once the rules have gone", async () => {
  const names = ["a", "b", "a.c", "a ", "[a]", "*", "#a", "!a", "a\\", "a\r", "a\nb", "a.b", "\xe9"];
  const piece = fc.constantFrom(
    ...["a", "b", "*", "**", "?", "*.c", "[ab]", "a\\ ", "\\#a", "#a", "\\!a", "a\r", "\xe9", ""],
  );
  const rule = fc
    .tuple(
      fc.constantFrom("", "", "", "!", "!", "/", "!/", " "),
      fc.oneof(
        piece,
        fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join("/")),
      ),
      fc.constantFrom("", "", "", "/", " ", "/ "),
      fc.constantFrom("\n", "\n", "\r\n"),
    )
    .map((parts) => parts.join(""));
  const rules = fc
    .tuple(fc.constantFrom("", "", "\xef\xbb\xbf"), fc.array(rule, { minLength: 1, maxLength: 4 }), fc.boolean())
    .map(([bom, lines, isCut]) => bom + lines.join("").slice(0, isCut ? -1 : undefined));
  const bench = createBench();
  bench.sh("git init -q");
  const paths = fc.array(fc.oneof(pathOf(names), pathOf(names.slice(0, 3))), { minLength: 30, maxLength: 60 });
  const placed = fc.array(fc.tuple(fc.nat(), rules), { minLength: 2, maxLength: 8 });
  const property = fc.asyncProperty(paths, placed, rules, async (paths, placed, exclude) => {
    const files = paths
      .toSorted((a, b) => b.split("/").length - a.split("/").length)
      .map((path): File => [path, "file", ""]);
    const rulesFiles = placed.map(
      ([at, text]): File => [join(parentOf(paths[at % paths.length]), ".gitignore"), "file", text],
    );
    fill(bench.top, [...rulesFiles, ...files]);
    writeFileSync(join(bench.top, ".git/info/exclude"), exclude, "latin1");
    const listed = bench.sh("git ls-files -z --others --exclude-standard").split("\0").slice(0, -1).sort();
    const snapshot = await bench.snapshot();
    expect(snapshot.files.map(([path]) => path).sort()).toEqual(listed);
    for (const [path] of rulesFiles) rmSync(locate(bench.top, path), { force: true });
    const { edits } = await bench.measure(snapshot);
    expect(edits.map(({ path }) => path)).toEqual(listed.filter((path) => path.endsWith(".gitignore")));
  });
  const examples: [string[], [number, string][], string][] = [
    // How the usual rules for macOS name a folder's icon.
    [["b/a\r", "b/a", "a\r"], [[0, "a\r\r\n"]], ""],
    [["a\nb/a", "a.b/a"], [[0, "a\n"]], ""],
  ];
  await fc.assert(property, { ...runs(25), examples });
});
