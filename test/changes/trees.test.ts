import { expect, test } from "vitest";
import { writeTree } from "../../src/git/snapshots/trees.js";
import { createBench } from "./setup.js";

test.each(["sha1", "sha256"])("a tree has the id that git gives it, with %s", async (format) => {
  const bench = createBench();
  bench.sh(`git init -q --object-format=${format} --template=`);
  const snapshot = await bench.snapshot();
  // A slash sorts between the dot and the zero.
  bench.sh(`mkdir -p a/b a.b a0; touch a/b/c a/b.c a/b0 a.b/c a0/c a-b Z $'caf\\xe9'; chmod +x Z; ln -s Z link`);
  const { objects, edits } = await bench.measure(snapshot);
  const tree = writeTree(
    objects,
    edits.toReversed().map(({ path, after }) => [path, after]),
  );
  expect(tree).toBe(bench.sh("git add -A; git write-tree").trim());
  expect(await objects.git.fields(["ls-tree", "-r", "-z", "--name-only", tree])).toHaveLength(9);
});
