import { expect, test } from "vitest";
import { at, createRunWorld, killEverything, type RunWorld } from "../support/runs.js";

// A world has none of the machine's schedulers. These stand-ins note their calls, and fail where `refuse` says so.
const NOTE = `#!/bin/sh
echo "\${0##*/} $*" >> ~/calls
for word; do if grep -qxsF -- "$word" ~/refuse; then echo "Permission denied" >&2; exit 1; fi; done
`;
const STAND_INS = {
  systemctl: NOTE,
  launchctl: NOTE,
  crontab: `${NOTE}if [ "$1" = - ]; then cat > ~/crontab; elif [ -e ~/crontab ]; then cat ~/crontab
else echo "no crontab for you" >&2; exit 1; fi\n`,
};
/** Each character here means something to cron, a shell, systemd or XML. */
const ODD_HOME = `it's 100% <a&b> "$HOME"`;

async function worldWith(...programs: (keyof typeof STAND_INS)[]) {
  const world = await createRunWorld();
  for (const name of programs) world.write(`${world.bin}/${name}`, STAND_INS[name], 0o755);
  return world;
}

/** The calls since the last look. */
async function calls(world: RunWorld) {
  return (await world.sh("cat ~/calls; rm ~/calls")).stdout.trim().split("\n");
}

async function warnsOfRestart(world: RunWorld, name: string) {
  return (await world.orcr(`loop create ${name} @yearly -- true`)).warnings.join().includes("tick --install");
}

test("it starts the loops that are due, and says when something is next", async () => {
  const world = await createRunWorld();
  expect(await world.ok("tick")).toEqual({ started: [], next_deadline: null });
  await world.createDaily("l -- true");
  expect(await world.ok("tick")).toEqual({ started: [], next_deadline: "2071-01-01T09:00:00.000Z" });
  await world.golden("tick.json", (await world.orcr("tick", at(world, "2071-01-01T09:00Z"))).envelope);
});

test("--print changes nothing, and with no scheduler --install says what to do", async () => {
  const world = await createRunWorld();
  for (const scheduler of ["systemd", "launchd", "cron"]) {
    const { entries, installed } = await world.ok("tick --print --scheduler", scheduler);
    expect(installed).toBe(false);
    const text = entries.map((entry: { path: string; content: string }) => `==> ${entry.path}\n${entry.content}`);
    await world.golden(`tick/${scheduler}.txt`, text.join(""));
  }
  await world.golden("tick/print.json", (await world.orcr("tick --print")).envelope);
  expect(["../.config", "../Library"].filter(world.exists)).toEqual([]);
  expect((await world.fails("host_unavailable", "tick --install")).error.hint).toContain("Install cron");
  expect(await world.ok("tick --uninstall")).toEqual({ scheduler: null, installed: false, entries: [] });
  await world.fails("usage", "tick --install --print");
});

test("with systemd it enables a user timer, which ends the warning until it is uninstalled", async () => {
  const world = await worldWith("systemctl", "crontab");
  const { result, warnings } = await world.orcr("tick --install");
  expect(result).toMatchObject({ scheduler: "systemd", installed: true });
  expect(warnings).toEqual([expect.stringContaining("enable-linger")]);
  for (const { path, content } of result.entries) expect(world.read(path)).toBe(content);
  expect((await calls(world)).slice(-2)).toEqual([
    "systemctl --user daemon-reload",
    "systemctl --user enable --now orcr-tick.timer",
  ]);
  expect(await warnsOfRestart(world, "a")).toBe(false);
  expect(await world.ok("tick --uninstall")).toMatchObject({ scheduler: "systemd", installed: false });
  expect(await calls(world)).toContain("systemctl --user disable --now orcr-tick.timer");
  expect((await world.sh("ls -A ~/.config/systemd/user")).stdout).toBe("");
  expect(await warnsOfRestart(world, "b")).toBe(true);
});

test("a timer that systemd refuses is not left as if installed, and with no user session cron is used", async () => {
  const world = await worldWith("systemctl", "crontab");
  world.write("../refuse", "enable\n");
  expect((await world.fails("host_unavailable", "tick --install")).error.message).toContain("Permission denied");
  expect(await warnsOfRestart(world, "a")).toBe(true);
  world.write("../refuse", "show-environment\n");
  expect(await world.ok("tick --install")).toMatchObject({ scheduler: "cron", installed: true });
  await world.ok("tick --install --scheduler systemd");
  expect(world.read("../crontab")).toBe("");
});

test("with launchd it loads an agent, whose property list has the paths as they are", async () => {
  const world = await worldWith("launchctl", "crontab");
  const odd = { env: { ORCR_HOME: `${world.home}/${ODD_HOME}` } };
  const { scheduler, entries } = await world.ok("tick --install", odd);
  expect(scheduler).toBe("launchd");
  const read = "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
  const plist = JSON.parse((await world.run(["python3", "-c", read, entries[0].path]).done).stdout);
  expect(plist).toMatchObject({ EnvironmentVariables: odd.env, AbandonProcessGroup: true, StartInterval: 60 });
  const domain = `gui/${(await world.sh("id -u")).stdout.trim()}`;
  expect(await calls(world)).toContain(`launchctl bootstrap ${domain} ${entries[0].path}`);
  await world.ok("tick --uninstall", odd);
  expect(await calls(world)).toContain(`launchctl bootout ${domain}/${plist.Label}`);
  expect(world.exists(entries[0].path)).toBe(false);
});

test("with cron it keeps one line for each ORCR_HOME, and the user's own lines byte for byte", async () => {
  const world = await worldWith("crontab");
  const own = Buffer.from("# caf\xe9\n\nMAILTO=me\n0 3 * * * backup\n", "latin1");
  world.write("../own", own);
  world.write("../crontab", own);
  const other = { env: { ORCR_HOME: `${world.home}/other` } };
  for (const options of [{}, other, {}]) await world.ok("tick --install", options);
  expect(world.read("../crontab").match(/ # orcr-tick/g)).toHaveLength(2);

  world.write("../refuse", "-l\n");
  await world.fails("host_unavailable", "tick --install");
  world.write("../refuse", "");
  await world.ok("tick --uninstall", other);
  expect(await warnsOfRestart(world, "a")).toBe(false);
  await world.ok("tick --uninstall");
  expect(await world.sh("cmp ~/own ~/crontab")).toMatchObject({ code: 0 });
});

test("after a restart the crontab line alone, in cron's bare environment, starts what is due", async () => {
  const world = await worldWith("crontab");
  const odd = { ORCR_HOME: `${world.home}/${ODD_HOME}` };
  await world.ok("tick --install", { env: odd });
  await world.ok("loop create l --once-at 2020-01-01T00:01Z -- sh -c", 'orcr agent ask "@write ran $TOKEN"', {
    env: { ...odd, ...at(world, "2020-01-01T00:00Z").env, TOKEN: "t0ken" },
  });
  await killEverything(world);
  // As cron reads it: the command ends at a bare %.
  const [command] = world
    .read("../crontab")
    .replace("* * * * * ", "")
    .split(/(?<!\\)%/);
  await world.run(["env", "-i", `HOME=${world.home}`, "/bin/sh", "-c", command.replaceAll("\\%", "%")]).done;
  await world.ok("workflow wait l", { env: odd });
  expect(world.read("ran")).toContain("t0ken");
});
