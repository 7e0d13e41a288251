import { expect, test } from "vitest";
import { Painter } from "../../src/frontends/terminal/paint.js";
import { DiffDialog } from "../../src/frontends/top/dialogs/diff.js";
import { createWorld } from "../support/world.js";
import { openTop, settle } from "./setup.js";

test("80 columns show the lines changed, and d the diff, its warnings or its error", async () => {
  const world = await createWorld();
  world.write("list", "old\n");
  await world.sh("git init -qb main && git add -A && git -c user.name=a -c user.email=a@b commit -qm start");
  await world.ok(
    "agent ask --gc never --worktree --label Count --path a-long-folder/and-a-long-name",
    "@sh seq 99 >list",
  );
  await settle(world, "calm", "@ask Which?");
  world.write("../big/huge", "");
  await world.sh("truncate -s 3G ../big/huge");
  await settle(world, "vast", "hello", { cwd: "../big" });
  await world.ok("agent undo a-long-folder/and-a-long-name");
  const top = await openTop(world, { width: 80 });
  await top.keys("d");
  await top.sees("Select an agent first.");
  await top.keys("j");
  await top.sees(/COST {2}LINES {3}ACTIVITY[\s\S]*\$0\.00 {2}\+99 -1 {2}Count[\s\S]* d diff .* q quit/);

  await top.keys("d");
  await top.sees(
    /^── Diff of .* 1 file · \+99 -1 · 1-21\/102 ──\n .*have been undone\.\ndiff --git.*\n@@.*\n-old\n\+1\n/,
  );
  await top.keys("x", "y", "G");
  await top.sees(/have been undone\.\n\+79\n[\s\S]*\+99\n.*esc close/);
  await top.keys("q", "j", "d");
  await top.sees("calm has changed no file.");
  await top.keys("d", "j", "d");
  await top.sees(/Diff of vast.*\n .*is not known/);

  await world.ok("agent undo a-long-folder/and-a-long-name --redo");
  const { landings } = await world.ok("agent land a-long-folder/and-a-long-name");
  await top.keys("Escape");
  await top.selects("vast");
  await top.keys("k", "k", "Enter");
  await top.sees(new RegExp(`undone turn 1\n.*put back turn 1\n.*landed in main at ${landings[0].commit.slice(0, 8)}`));
});

function open(patch: string, { width = 40, height = 12, colour = false } = {}) {
  const dialog = new DiffDialog("a");
  dialog.show({ changes: { files: [], additions: 0, deletions: 0, shared: true }, patch }, []);
  const after = (...names: string[]) => {
    for (const name of names) dialog.press({ name, data: "" });
    return dialog.lines(new Painter(width, colour), height).slice(1);
  };
  after();
  return after;
}

const HEADER = "diff --git a/f b/f\nindex 1..2 100644\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n";

test("a patch is coloured by its structure, and nothing in it reaches the terminal as a control", () => {
  const binary = "diff --git a/b b/b\nnew file mode 100644\nGIT binary patch\nliteral 1\nIcmZPo000310RR91\n\n";
  const patch = `${binary}${HEADER}--- a comment\n+\tif\tx\r\n+\x1b[2J\x9b1m\u202e\x7f\n GIT binary patch\n`;
  expect(open(patch, { colour: true })()).toEqual([
    "\x1b[1mdiff --git a/b b/b\x1b[0m",
    "\x1b[2mnew file mode 100644\x1b[0m",
    "\x1b[2mBinary file\x1b[0m",
    "\x1b[1mdiff --git a/f b/f\x1b[0m",
    "\x1b[36m@@ -1 +1 @@\x1b[0m",
    "\x1b[31m--- a comment\x1b[0m",
    "\x1b[32m+    if  x^M\x1b[0m",
    "\x1b[32m+^[[2J\\u009b1m\\u202e^?\x1b[0m",
    " GIT binary patch",
  ]);
});

test("a huge patch scrolls both ways, and no further than its ends", () => {
  const many = Array.from({ length: 200_000 }, (_, at) => `+${at}\n`).join("");
  const after = open(`${HEADER}+${"数".repeat(19)}end\n${many}+${"x".repeat(9_000_000)}\n`, { height: 4 });
  expect(after("k", "j", "j")).toEqual([`+${"数".repeat(19)}…`, "+0", "+1"]);
  expect(after("l")).toEqual(["+nd", "+", "+"]);
  expect(after("l", "h", "space")).toEqual(["+2", "+3", "+4"]);
  expect(after("G", "j")).toEqual(["+199998", "+199999", `+${"x".repeat(38)}…`]);
  expect(after("pageUp", "k")).toEqual(["+199994", "+199995", "+199996"]);
  expect(after("g", "j", "j", "j")[0]).toBe("+0");
});
