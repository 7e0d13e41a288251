import { join } from "node:path";
import { expect } from "vitest";
import { filesIn } from "../support/files.js";
import { withStore } from "../support/store.js";
import type { World } from "../support/world.js";
import type { Errand } from "./storm.js";

// Agents in worktrees each add, edit and delete files of their own, and are landed in a checkout with uncommitted work.

const CHECKOUT = "../repo";
const UNCOMMITTED = { modified: "mine\n", staged: "mine\n", untracked: "mine\n", ignored: "mine\n" };
const STATUS = " M modified\nA  staged\n?? untracked\n!! ignored";
const WAYS = ["", "--squash", "--check true", "", "--squash --check true", "--check false"];

export async function makeCheckout(world: World, names: string[]) {
  const write = (files: object) =>
    Object.entries(files).map(([file, content]) => world.write(`${CHECKOUT}/${file}`, content));
  write({ ".gitignore": "ignored\n", ".worktreeinclude": "ignored\n", modified: "", contested: "" });
  for (const name of names) write({ [`${name}/edited`]: "old\n", [`${name}/deleted`]: "old\n" });
  await git(world, "init -qb main && git add -A && git -c user.name=a -c user.email=a@b commit -qm start");
  write(UNCOMMITTED);
  await git(world, "add staged");
}

export async function editAndLand({ name, pick, work, call, report }: Errand) {
  const own = `mkdir -p ${name}/new; echo ${name} | tee ${name}/edited >${name}/new/added; rm -f ${name}/deleted`;
  // Some conflict with each other, and some with the user.
  const risky = ["contested", "contested", "modified"][pick % 11];
  if (!(await work("--worktree", risky ? `${own}; echo ${name} >${risky}` : own, CHECKOUT))) return;
  const way = WAYS[pick % WAYS.length];
  const land = () => call(`agent land ${name} ${way}`);
  // Two callers may land the same agent at once, and one that is killed may try again.
  const outcomes = pick % 5 === 0 ? await Promise.all([land(), land()]) : [await land()];
  if (!outcomes[0] && pick % 4 !== 0) outcomes.push(await land());
  const landings = outcomes.flatMap((outcome) => outcome?.result?.landings ?? []);
  if (landings.filter(({ status }) => status === "landed").length > 1) report("it landed twice");
  for (const { status, conflicts, reason } of landings)
    if (status === "conflict" ? `${conflicts}` !== risky : status === "rejected" && way !== "--check false")
      report(reason);
}

/** With nothing killed any more, all that has not landed must land, or have a true conflict and be given up. */
export async function landTheRest(world: World) {
  const names = agentsOf(world).flatMap(({ path, worktree }) => (worktree.removed ? [] : path));
  if (names.length === 0) return [];
  const { result, error } = await world.orcr("agent land", ...names);
  const stuck = result?.landings.filter(({ reason, conflicts }) => reason && !/^(contested|modified)$/.test(conflicts));
  const conflicting = result?.landings.flatMap(({ path, reason }) => (reason ? path : [])) ?? [];
  if (conflicting.length > 0) await world.ok("agent rm --force", ...conflicting);
  return (stuck ?? [error]).map((one) => `it can't land after the storm: ${JSON.stringify(one)}`);
}

/** Each landing must be done once or not at all, as the store says, with nothing of an agent's or the user's lost. */
export async function brokenLandings(world: World) {
  const agents = agentsOf(world);
  const log = await git(world, "log --first-parent --diff-merges=first-parent --no-renames --name-only --format=%x00");
  const commits = log.split("\0").slice(1, -1);
  const problems: string[] = [];
  const require = (holds: boolean, problem: string) => holds || problems.push(problem);
  const hasWork = (folder: string, name: string) =>
    world.exists(`${folder}/${name}`) &&
    `${filesIn(join(folder, name)).sort()}` === "edited,new/added" &&
    ["edited", "new/added"].every((file) => world.read(`${folder}/${name}/${file}`) === `${name}\n`);
  const checkout = join(world.cwd, CHECKOUT);

  for (const { path, worktree } of agents) {
    const times = commits.filter((files) => files.includes(`\n${path}/`)).length;
    require(times <= 1, `${path} landed ${times} times`);
    require(!worktree.landed || worktree.removed, `the worktree of ${path} stays after its landing`);
    // A turn that was cut short may have left anything.
    if (!world.exists(`../done/${path}`)) continue;
    require(times > 0 === Boolean(worktree.landed), `the store is wrong about the landing of ${path}`);
    require(hasWork(times > 0 ? checkout : worktree.path, path), `the work of ${path} is lost`);
  }
  require(commits.every((files) => files.trim() !== ""), "a landing made an empty commit");

  const status = await git(world, "status --porcelain --ignored");
  require(status === STATUS, `the checkout's status is now ${status}`);
  for (const [file, content] of Object.entries(UNCOMMITTED))
    require(world.read(`${CHECKOUT}/${file}`) === content, `the user's ${file} file has changed`);
  for (const file of filesIn(join(checkout, ".git")))
    require(!/\.lock$|MERGE_HEAD|\/locked$/.test(file), `the repository is left with ${file}`);

  // The checkout of a --check whose caller was killed goes with the agent's worktree.
  const kept = agents.flatMap(({ worktree: { removed, path, branch } }) =>
    removed ? [] : [path, `${path}-trial`, branch],
  );
  const listed = await git(
    world,
    "worktree list --porcelain | sed -n '2,$s/^worktree //p'; git branch --format='%(refname:short)'",
  );
  for (const one of listed.split("\n"))
    require(one === "main" || kept.includes(one), `a worktree or a branch is left: ${one}`);
  await git(world, "fsck --no-dangling");
  return problems;
}

function agentsOf(world: World) {
  const sql = "SELECT path, worktree FROM nodes JOIN agents USING (id) WHERE worktree IS NOT NULL";
  const rows = withStore(world, (store) => store.prepare(sql).all());
  return rows.map(({ path, worktree }) => ({ path, worktree: JSON.parse(worktree) }));
}

async function git(world: World, command: string) {
  const { code, stdout, stderr } = await world.sh(`git ${command}`, { cwd: CHECKOUT });
  expect(code, stderr).toBe(0);
  return stdout.trimEnd();
}
