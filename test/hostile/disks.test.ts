import { execFileSync, spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { USER } from "../support/stage.js";
import { createWorld } from "../support/world.js";

// What a Mac's disk is like: /tmp and /var are links, and letter case doesn't tell names apart.

test("an ORCR_HOME, a TMPDIR and a cwd that are reached through a link serve a pane, a worktree and a landing", async () => {
  const world = await createWorld({ config: { host: "tmux" } });
  const link = `${world.home}/link`;
  symlinkSync(world.home, link);
  Object.assign(world.env, { ORCR_HOME: `${link}/.orcr`, TMPDIR: `${link}/tmp` });
  await world.sh(
    "git init -q && git config user.name a && git config user.email a@b && git commit -q --allow-empty -m first",
  );
  const turn = await world.ok(`agent ask --name a --gc never --worktree --cwd ${link}/work`, "@write new text");
  expect([turn.files_changed, turn.denied]).toEqual([["new"], []]);
  await world.ok("agent land a");
  expect(world.read("new")).toContain("text");
});

const canMount =
  spawnSync("/bin/sh", ["-c", "command -v mount.exfat-fuse && losetup -f && test -w /dev/fuse"]).status === 0;

test.runIf(canMount && USER.uid)(
  "on a disk that ignores case, a change of case is a rename, and can be undone",
  async () => {
    const world = await createWorld();
    const image = world.write("../disk", Buffer.alloc(4 * 2 ** 20));
    execFileSync("mkfs.exfat", [image]);
    execFileSync("mount", ["-t", "exfat-fuse", "-o", `loop,uid=${USER.uid}`, image, world.cwd]);
    onTestFinished(() => void spawnSync("umount", ["--lazy", world.cwd]));
    await world.sh("mkdir Lib; echo one >Readme; echo two >Lib/x");
    const { changes } = await world.ok(
      "agent ask --name a --gc never",
      "@sh mv Readme t; mv t README; mv Lib t; mv t lib",
    );
    expect(changes.files).toMatchObject([
      { status: "renamed", old_path: "Readme", path: "README" },
      { status: "renamed", old_path: "Lib/x", path: "lib/x" },
    ]);
    await world.ok("agent undo a");
    expect([world.names(), world.read("Readme"), world.read("Lib/x")]).toEqual([["Lib", "Readme"], "one\n", "two\n"]);
  },
);
