import { expect, test } from "vitest";
import { createCheckout, NOTHING } from "./checkout.js";

const CRYPT = { filter: "git-crypt", program: "git-crypt", install: "git-crypt init", stored: /^\0GITCRYPT/ };
const LFS = { filter: "lfs", program: "git-lfs", install: "git lfs install --local", stored: /^version https:/ };
const KINDS = [
  { ...CRYPT, permissions: "workspace" },
  { ...CRYPT, permissions: "bypass" },
  { ...LFS, permissions: "workspace" },
  { ...LFS, permissions: "bypass", install: "git lfs install --skip-repo" },
];

async function withFilter({ install, filter }: { install: string; filter: string }) {
  const world = await createCheckout();
  await world.script(install);
  await world.commit({ ".gitattributes": `*.dat filter=${filter}\n`, "old.dat": "old\n" });
  await world.script("rm -rf .git/hooks");
  return world;
}

test.for(KINDS)(
  "after $install and under $permissions, files are usable on both sides and filtered in commits",
  async (kind) => {
    const world = await withFilter(kind);
    await world.work("a", "cat old.dat > a.dat; echo new >> old.dat", `--permissions ${kind.permissions}`);
    expect(await world.orcr("agent land a --check", "grep old a.dat")).toMatchObject({ ok: true, warnings: [] });
    expect(world.exists(".git/hooks")).toBe(false);
    expect(["a.dat", "old.dat"].map(world.read)).toEqual(["old\n", "old\nnew\n"]);
    for (const name of ["a", "old"]) expect(await world.git(`cat-file blob HEAD:${name}.dat`)).toMatch(kind.stored);
    expect([await world.status(), await world.leftovers()]).toEqual(["", NOTHING]);
  },
);

test.for([CRYPT, LFS])("without $program the hint says so, wherever git first needs it", async (kind) => {
  const world = await withFilter(kind);
  await world.script(`cp -a ${world.stage}/system ~/fewer; rm ~/fewer/${kind.program}`);
  const without = { env: { PATH: `${world.home}/fewer` } };
  // `git status` needs it only for a file whose time is not that in the index.
  for (const [code, prepare] of Object.entries({
    agent_failed: "touch -d 2020-01-01 old.dat; git update-index --refresh",
    invalid_input: "touch old.dat",
  })) {
    await world.script(prepare);
    const { error } = await world.fails(code, "agent ask --worktree hi", without);
    expect(error.hint).toContain(`The repository needs ${kind.program}. Install it`);
  }
});

test("an LFS object that is missing is a true error", async () => {
  const world = await withFilter(LFS);
  await world.script("rm -r .git/lfs/objects");
  await world.script("git lfs pointer --file old.dat > ~/pointer; cp ~/pointer old.dat; git add old.dat");
  for (const permissions of ["workspace", "bypass"]) {
    const { error } = await world.fails("agent_failed", `agent ask --worktree --permissions ${permissions} hi`);
    expect([error.message, error.hint]).toEqual([
      expect.stringContaining("old.dat"),
      expect.stringContaining("git lfs fetch"),
    ]);
  }
  await world.quiet();
  expect(await world.leftovers()).toEqual(NOTHING);
});

test("where git-crypt is locked, a warning says so, and no secret is committed in the clear", async () => {
  const world = await withFilter(CRYPT);
  await world.script("git-crypt lock");
  const { warnings } = await world.orcr("agent ask --name a --worktree", "@write new.dat secret");
  expect(warnings).toEqual([expect.stringMatching(/are encrypted in the worktree. Run `git-crypt unlock`/)]);
  const { error } = await world.fails("output_invalid", "agent land a");
  expect(error.message).toContain("git has no filter git-crypt for its files: new.dat. Run `git-crypt unlock`");
});
