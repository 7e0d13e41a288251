import { expect, test } from "vitest";
import { kill } from "../support/machine.js";
import { takeSeat } from "../support/seat.js";
import { createWorld, type World } from "../support/world.js";
import { openTop, settle } from "./setup.js";

const MODES = "alternate #{alternate_on}, cursor #{cursor_flag}, wrap #{wrap_flag}";
const RESTORED = "alternate 0, cursor 1, wrap 1";
// biome-ignore lint/suspicious/noControlCharactersInRegex: it looks for escape codes
const COLOUR = /\x1b\[(\d+;)*[349]\d[;m]/g;

const topOf = (world: World) => world.processes().find(({ command }) => /^node .*orcr top$/.test(command));

test.each([
  ["q", 0],
  ["C-c", 0],
  ["SIGTERM", 143],
] as const)("after %s the terminal is as it was", async (ending, code) => {
  const world = await createWorld();
  const top = await openTop(world, {
    command: "echo earlier; stty -g > before; (orcr top; s=$?; stty -g > after; exit $s)",
  });
  expect(await top.state(MODES)).toBe("alternate 1, cursor 0, wrap 0");
  if (ending === "SIGTERM") kill(topOf(world)?.pid as number, ending);
  else await top.keys(ending);
  await top.sees(`exit ${code}`);
  expect(await top.screen()).toMatch(code === 0 ? /^earlier\nexit 0/m : /^earlier\n[\s\S]*"code": "interrupted"/m);
  expect(await top.state(MODES)).toBe(RESTORED);
  expect(world.read("after")).toBe(world.read("before"));
});

test("ctrl-z gives the shell its terminal, and fg takes it back at its new size", async () => {
  const world = await createWorld();
  const top = await openTop(world);
  await top.keys("C-z");
  await top.sees("Stopped");
  expect(await top.state(MODES)).toBe(RESTORED);
  await top.resize(80, 12);
  await top.enter("fg");
  await top.sees(/^ +orcr(.*\n){11}.*q quit/);
});

test("it goes when its terminal does", async () => {
  const world = await createWorld();
  const top = await openTop(world, { command: "trap '' HUP; orcr top" });
  expect(topOf(world)).toBeDefined();
  await top.tmux("new-window", ";", "kill-window", "-t", ":0");
  await expect.poll(() => topOf(world)).toBeUndefined();
});

test("it fits any size, with wide characters too", async () => {
  const world = await createWorld();
  await settle(world, "review/a_name_that_is_far_too_long_for_its_column", "漢字".repeat(40));
  const top = await openTop(world, { width: 160 });
  await top.keys("j", "Enter");
  await top.sees("a_name_that_is_far_too_long_for_its_column  ○ idle");
  await top.resize(80, 24);
  // 68 columns come before the activity, so five wide characters and the ellipsis fill the 80.
  await top.sees(/^› └─ a_name_that_is_far_too_l… {2}○ idle +mock +\d+s +\$0\.00 {2}漢字漢字漢…$/m);
  await top.sees(/^ Task {6}(漢字){17}\n {11}(漢字){17}\n/m);
  await top.resize(2, 2);
  await top.keys("s", "x", "Escape");
  await top.resize(80, 10);
  await top.sees(/^ +orcr(.*\n){9}.*q quit/);
});

test("an agent's text never acts as an escape code", async () => {
  const world = await createWorld();
  const codes = "\x1b]2;retitled\x07\x1b[?1049l\x1b[45m\x9b45m\u202e";
  await settle(world, "noisy", `${codes}\n@write ${codes} x\n@ask ${codes}? | ${codes}`);
  const top = await openTop(world);
  const title = await top.state("#{pane_title}");
  const harmless = async () => {
    expect(await top.state("#{alternate_on} #{pane_title}")).toBe(`1 ${title}`);
    expect(await top.styled()).not.toContain("\x1b[45m");
  };
  await top.keys("Enter");
  await top.sees(/Files +\]2;retitled/);
  await harmless();
  await top.keys("a");
  await top.paste(codes);
  await top.sees(/> +.*2;retitled/);
  await harmless();
  expect(title).not.toBe("retitled");
  expect((await world.sh("orcr top")).stdout).not.toContain("\x1b");
});

test("NO_COLOR takes away the colours, and nothing else", async () => {
  const world = await createWorld();
  await settle(world, "a");
  await settle(world, "b", "@ask Well?");
  const colours = async (command: string) => {
    const top = await openTop(world, { command });
    await top.sees(/◆ 1 needs input[\s\S]*^› a/m);
    // tmux itself writes 39 and 49, the default colours, after a reset.
    return ((await top.styled()).match(COLOUR) ?? []).filter((code) => !/[34]9m/.test(code));
  };
  expect(await colours("orcr top")).not.toEqual([]);
  expect(await colours("NO_COLOR=1 orcr top")).toEqual([]);
});

test("on a terminal it prints once if told to, or if it can't be live there", async () => {
  const world = await createWorld();
  const seat = await takeSeat(world);
  await seat.enter("clear; orcr top --once; orcr top </dev/null; TERM=dumb orcr top; orcr top --json");
  await seat.sees(/^(No agents.*\n){3}\{"v":1,"kind":"tree"/);
});

test("the terminal library is loaded only for the live view", async () => {
  const world = await createWorld({ newHome: true });
  // Each package that a verb has loaded leaves its compiled code in the cache.
  const cached = async () => (await world.sh("ls ~/.orcr/cache/code/*")).stdout;
  await world.sh("orcr top --once");
  expect(await cached()).toContain("orcr.js top\n");
  expect(await cached()).not.toContain("pi_tui");
  await (await openTop(world)).keys("q");
  await expect.poll(cached).toContain("pi_tui");
});
