import { existsSync, mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { reversed } from "../../src/contract/changes.js";
import { LIMITS } from "../../src/contract/limits.js";
import { requireFewFiles } from "../../src/git/snapshots/listing.js";
import { Comparison } from "../../src/git/snapshots/patch.js";
import { writeEdits } from "../../src/git/snapshots/restore.js";
import type { Snapshot } from "../../src/git/snapshots/snapshot.js";
import { type Bench, contentsOf, createBench, stampsOfGit } from "./setup.js";

/** git checks the bytes of a file that is as new as its index, which would hide a wrong trust in that. */
const SHELL = `put() { for file; do mkdir -p "$(dirname "$file")"; echo "$file 1" > "$file"; done; }
  edit() { sed -i s/1/2/ "$@"; }
  age() { find . -name .git -prune -o -type f -mmin -60 -exec touch -d 2020-01-01 {} +; }
  commit() { age; git add -A; git commit -qm next; }
  nest() { git init -q "$1"; (cd "$1"; put in kept; commit); }`;

/** Runs the script as a turn, and checks that it can be taken back exactly, with no write to any .git. */
async function turn(bench: Bench, script: string, { cwd = ".", earlier = null as Snapshot | null } = {}) {
  const root = join(bench.top, cwd);
  const untouched = async <Result>(work: () => Promise<Result>) => {
    // git itself touches the shared part of a split index whenever it reads that.
    const stamps = () => stampsOfGit(bench.top).filter((stamp) => !stamp.includes("sharedindex"));
    const [before, result] = [stamps(), await work()];
    expect(stamps()).toEqual(before);
    return result;
  };
  const before = contentsOf(root);
  const snapshot = await untouched(() => bench.snapshot(root, earlier));
  bench.sh(`${SHELL}\n${script}`, root);
  return untouched(async () => {
    const { objects, edits } = await bench.measure(snapshot);
    await writeEdits(objects, root, reversed(edits), true);
    const undone = contentsOf(root);
    for (const { path } of edits) expect(undone.get(path), path).toBe(before.get(path));
    const changes = edits.map(({ path, before, after }) => `${before ? (after ? "M" : "D") : "A"} ${path}`).join(", ");
    return { snapshot, changes, patch: () => new Comparison(objects, edits, snapshot.prefix).patch() };
  });
}

describe.each([
  ["small", 0],
  ["large", 501],
])("in a %s repository", (_, padding) => {
  function setUp(script: string, init = "") {
    const bench = createBench();
    mkdirSync(join(bench.top, "src/pad"), { recursive: true });
    for (let at = 0; at < padding; at++) {
      writeFileSync(join(bench.top, `src/pad/${at}`), "");
      utimesSync(join(bench.top, `src/pad/${at}`), 1e9, 1e9);
    }
    bench.sh(`${SHELL}\ngit init -q -b main --template= ${init}; mkdir .git/info; put a gone src/a\n${script}`);
    return bench;
  }

  const USUAL = ["edit a; rm gone; put fresh", "M a, A fresh, D gone"];

  test.each([
    [
      "what was changed before is not the turn's",
      `put {dirty,staged,removed,restored}{,2}; commit; echo more | tee -a dirty dirty2 staged staged2 restored
       git add staged*; rm removed removed2; put loose loose2 intended intended2; git add -N intended*`,
      "edit dirty staged loose intended; put removed; git checkout restored; touch a; chmod +x gone",
      "M dirty, M gone, M intended, M loose, A removed, M restored, M staged",
    ],
    [
      "bytes are kept whatever git makes of them",
      `git config core.autocrlf true; git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m'
       put rot; printf '1\\r\\n' | tee crlf > auto; printf '1\\r\\n1\\n' > mixed; echo '1 $Id$' > id
       printf '1 $Id: %040d $\\n' 0 > old-id; printf '1\\0\\n\\0' > wide; git add old-id
       printf '%s\\n' 'auto text=auto' '*id ident -text' 'rot filter=rot' 'wide working-tree-encoding=UTF-16LE' > .gitattributes
       git add -- * ':!old-id'; git commit -qm first; rm id old-id a; git checkout -q .; age; git update-index -q --refresh || :`,
      "edit a auto crlf id mixed old-id rot wide",
      "M a, M auto, M crlf, M id, M mixed, M old-id, M rot, M wide",
    ],
    [
      "files that git is told not to look at count",
      `put assumed skipped local; commit; git update-index --assume-unchanged assumed; echo local > .git/info/exclude
       git update-index --skip-worktree skipped local; echo more | tee -a assumed skipped`,
      "edit assumed skipped local",
      "M assumed, M local, M skipped",
    ],
    [
      "a sparse checkout",
      "put far/b; commit; git sparse-checkout set src",
      "edit a; git sparse-checkout disable",
      "M a, A far/b",
    ],
    [
      "a sparse index",
      "put far/b; commit; git sparse-checkout set --sparse-index src; put src/staged far/c; git add src",
      ...USUAL,
    ],
    [
      "a split index of version 4",
      "commit; git update-index --index-version 4 --split-index; put b; git add b",
      ...USUAL,
    ],
    [
      "a merge with conflicts",
      "commit; git checkout -qb other; echo 1 >> a; commit; git checkout -q main; echo 11 >> a; commit; git merge other || :",
      ...USUAL,
    ],
    ["a copied checkout", "commit; cp -r . ../copy; find . -mindepth 1 -delete; cp -r ../copy/. .", ...USUAL],
    ["no commit yet", "age; git add -A", ...USUAL],
    [
      "the agent commits, stashes, switches its branch and collects garbage",
      "commit; put loose; echo more >> gone",
      "git stash -qu; git checkout -qb other; edit a; commit; git stash drop -q; git gc -q --prune=now",
      "M a, M gone, D loose",
    ],
    [
      "the ignore rules are those of the turn's start",
      `put tracked.log; commit; echo '*.log' > .gitignore; put old.log; mkdir ~/.config{,/git}; echo '*.own' > ~/.config/git/ignore`,
      "echo '*.new' > .gitignore; edit tracked.log old.log; put a.log a.new a.own",
      "M .gitignore, A a.new, M tracked.log",
    ],
    [
      "files, folders and links take each other's places",
      "put folder/x linked/x; commit",
      "rm -r a folder linked; put a/x folder; ln -s src linked",
      "D a, A a/x, A folder, D folder/x, A linked, D linked/x",
    ],
    [
      "the files of submodules and of repositories within count",
      `nest ../origin; git -c protocol.file.allow=always submodule -q add ../origin module; commit
       nest old; nest doomed; nest $'caf\\xe9'; echo kept.log > old/.gitignore`,
      "edit module/in old/in caf*/in; put module/new old/kept.log; rm -rf doomed; nest new; nest new/deep; git init -q src",
      "M caf\xe9/in, D doomed/in, D doomed/kept, M module/in, A module/new, A new/deep/in, A new/deep/kept, A new/in, A new/kept, M old/in",
    ],
  ])("%s", async (_, before, script, expected) => {
    const { snapshot, changes } = await turn(setUp(before), script);
    expect(changes).toBe(expected);
    expect(snapshot.parts[0].seed.hasIndex).toBe(padding > 0);
  });

  test("with SHA-256, around a repository with SHA-1", async () => {
    const bench = setUp("commit; nest inner", "--object-format=sha256");
    expect((await turn(bench, "edit a inner/in")).changes).toBe("M a, M inner/in");
  });

  test("a linked worktree", async () => {
    const bench = setUp("commit; git worktree add -q linked");
    expect((await turn(bench, USUAL[0], { cwd: "linked" })).changes).toBe(USUAL[1]);
  });

  test("the patch of a subfolder, even an ignored one, applies from there and from the top", async () => {
    const bench = setUp("printf '*.log\\nscratch\\n' > .gitignore; commit; put scratch/a");
    for (const [cwd, expected] of [
      ["src", "M a"],
      ["scratch", "M a, A b.log"],
    ]) {
      const { changes, patch } = await turn(bench, "edit a ../a; put b.log", { cwd });
      expect(changes).toBe(expected);
      bench.sh("git apply", join(bench.top, cwd), await patch());
      expect(contentsOf(bench.top).get(`${cwd}/a`)).toBe(`file ${cwd}/a 2\n`);
      bench.sh("git apply -R", bench.top, await patch());
      expect(contentsOf(bench.top).get(`${cwd}/a`)).toBe(`file ${cwd}/a 1\n`);
    }
  });

  test("no program that the repository or the user names is run", async () => {
    const bench =
      setUp(`commit; printf '#!/bin/sh\\necho "$0 $*" >> ~/ran\\n' > ~/note; chmod +x ~/note; mkdir .git/hooks
      for hook in post-index-change post-checkout reference-transaction; do cp ~/note .git/hooks/$hook; done
      echo 'a filter=x diff=x merge=x' > .gitattributes; touch a src/pad/*
      for key in core.fsmonitor core.pager filter.x.{clean,smudge,process} diff.x.{textconv,command} diff.external; do
        git config $key ~/note; git config --global $key ~/note; done`);
    const { changes, patch } = await turn(bench, USUAL[0]);
    expect([changes, await patch()]).toEqual([USUAL[1], expect.stringContaining("-a 1\n+a 2\n")]);
    expect(existsSync(join(bench.home, "ran"))).toBe(false);
  });

  test("a snapshot builds on an earlier one, whatever has become of that and of the repository", async () => {
    const bench = setUp("commit; git gc -q; cp a copy; put loose");
    let earlier = null;
    const script = "edit a copy loose";
    const spoil = [
      () => "",
      () => "echo more >> a; git add a",
      () => `rm -r ${earlier.home}`,
      () => "",
      () => "rm -rf .git",
    ];
    for (const between of spoil) {
      bench.sh(between());
      const { snapshot, changes } = await turn(bench, script, { earlier });
      expect(changes).toBe("M a, M copy, M loose");
      earlier = await bench.snapshot(bench.top, snapshot);
    }
  });
});

test("too many files are refused, outside a repository before git is asked, but ignored ones don't count", async () => {
  const bench = createBench();
  const usual = { ...LIMITS };
  onTestFinished(() => void Object.assign(LIMITS, usual));
  Object.assign(LIMITS, { snapshot_files: 5, snapshot_repositories: 2 });
  const refusal = (limit: string) => ({ failure: { code: "limit_exceeded", details: { limit } } });
  bench.sh(
    `${SHELL}\nput deep/{modules,x.pyc,build}/{1..9}; printf '%s\\n' modules/ '*.py[co]' '/deep/b*d' > .gitignore`,
  );
  const snapshot = await bench.snapshot();
  bench.sh(`${SHELL}\nput deep/kept/{1..9}`);
  expect(() => requireFewFiles(bench.top, () => false)).toThrow("over 5 files");
  await expect(bench.measure(snapshot)).rejects.toMatchObject(refusal("snapshot_files"));
  bench.sh("git init -q");
  await expect(bench.snapshot()).rejects.toMatchObject(refusal("snapshot_files"));
  bench.sh("git init -q deep; git init -q other");
  await expect(bench.snapshot()).rejects.toMatchObject(refusal("snapshot_repositories"));
});
