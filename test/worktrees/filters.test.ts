import { expect, test } from "vitest";
import { type Checkout, createCheckout, NOTHING } from "./checkout.js";

const CRYPT = { filter: "git-crypt", program: "git-crypt", stored: /^\0GITCRYPT/ };
const LFS = { filter: "lfs", program: "git-lfs", stored: /^version https:\/\/git-lfs/ };
const KINDS = [
  { ...CRYPT, install: "git-crypt init" },
  { ...LFS, install: "git lfs install --local" },
  { ...LFS, install: "git lfs install --skip-repo" },
];

async function withFilter({ install, filter }: { install: string; filter: string }) {
  const world = await createCheckout();
  await world.script(install);
  await world.commit({ ".gitattributes": `*.dat filter=${filter}\n`, "old.dat": "old\n" });
  await world.script("rm -rf .git/hooks");
  return world;
}

/** Variables under which the machine has no such program. */
async function without(world: Checkout, program: string) {
  await world.script(`cp -a ${world.stage}/system ~/fewer; rm ~/fewer/${program}`);
  return { env: { PATH: `${world.home}/fewer` } };
}

test.for(KINDS)("after $install, files are usable on both sides and filtered in commits", async (kind) => {
  const world = await withFilter(kind);
  await Promise.all([
    world.work("a", "cat old.dat old.dat > a.dat"),
    world.work("b", "cat old.dat > b.dat; echo new >> old.dat", "--permissions bypass"),
  ]);
  expect(await world.orcr("agent land a b --check", "grep old a.dat")).toMatchObject({ ok: true, warnings: [] });
  expect(world.exists(".git/hooks")).toBe(false);
  expect(["a.dat", "b.dat", "old.dat"].map(world.read)).toEqual(["old\nold\n", "old\n", "old\nnew\n"]);
  for (const name of ["a", "b", "old"]) expect(await world.git(`cat-file blob HEAD:${name}.dat`)).toMatch(kind.stored);
  expect([await world.status(), await world.leftovers()]).toEqual(["", NOTHING]);

  const { error } = await world.orcr("agent ask --worktree hi", await without(world, kind.program));
  expect(error.hint).toContain(`The repository needs ${kind.program}. Install it`);
});

test("an LFS object that is missing is a true error", async () => {
  const world = await withFilter(KINDS[1]);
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
  const world = await withFilter(KINDS[0]);
  await world.script("git-crypt lock");
  const { warnings } = await world.orcr("agent ask --name a --worktree", "@write new.dat secret");
  expect(warnings).toEqual([expect.stringMatching(/are encrypted in the worktree. Run `git-crypt unlock`/)]);
  const { error } = await world.fails("output_invalid", "agent land a");
  expect(error.message).toContain("git has no filter git-crypt for its files: new.dat. Run `git-crypt unlock`");
});
