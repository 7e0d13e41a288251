import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PaneGone } from "../../src/hosts/shared/driver.js";
import { noisyWrapper } from "../support/wrapped.js";
import { bracketed, eventually, failsWith, places, readIfThere, SUBJECTS, setUp } from "./setup.js";

const AWKWARD = `-n #{pid} #(true) ##[x] $HOME $(true) \`true\` ~ %if "'{}\\ é😀\tEnter C-c\n# two\n;`;

describe.each(SUBJECTS)("on $title", (subject) => {
  test("looking, closing and stopping start nothing", async () => {
    const { driver } = await setUp(subject);
    expect(await driver.list()).toEqual([]);
    await driver.close({ terminal: "none" });
    await driver.notify?.("title", "body");
    await driver.stop();
    await expect(driver.read({ terminal: "none" })).rejects.toBeInstanceOf(PaneGone);
    expect(await driver.describe()).toEqual({ version: expect.stringMatching(/\d\.\d/), running: false });
    if (subject.host === "herdr") expect(await driver.contractDrift()).toEqual([]);
  });

  test("a wrapper's banner is no version, no pane and no part of a screen's start", async () => {
    const { home, driver, open, start } = await setUp(subject);
    const program = join(home, "wrapper");
    writeFileSync(program, `#!/bin/sh\n${noisyWrapper(subject.program)}`, { mode: 0o755 });
    const on = await open({ program });
    const pane = await start("a", { on, argv: ["sh", "-c", "echo first; exec sleep 600"] });
    expect([await on.describe(), await on.list()]).toEqual([await driver.describe(), [pane]]);
    await eventually(() => on.read(pane)).toMatch(/^first/);
  });

  test("racing creators share one session and one workspace, with no other pane in it", async () => {
    const { driver, open, start } = await setUp(subject);
    const labels = ["w/a", "w/b", "w/c", "w/d", "w/e", "w/f"];
    const panes = await Promise.all(labels.map(async (label) => start(label, { on: await open() })));
    expect(panes.map(({ label }) => label)).toEqual(labels);
    expect(await places(driver)).toEqual(labels.map((label) => `w ${label}`));
    expect(await driver.list()).toEqual(expect.arrayContaining(panes));
    expect((await driver.describe()).running).toBe(true);
  });

  test("argv and cwd arrive as they are, and nothing of the caller's environment does", async () => {
    const { home, env, open, start } = await setUp(subject);
    const cwd = join(home, "#{pid} ##[x] $HOME;");
    mkdirSync(cwd);
    const on = await open({ env: { ...env, API_KEY: "secret", CLAUDECODE: "1", ORCR_LAUNCH: "token" } });
    const report = "JSON.stringify({ argv: process.argv.slice(1), env: process.env })";
    const script = `fs.writeFileSync("draft", ${report}); fs.renameSync("draft", "seen")`;
    const words = ["first", AWKWARD, "", ";", "x".repeat(100_000)];
    await start("a", { on, cwd, argv: [process.execPath, "-e", script, ...words] });
    await eventually(() => existsSync(join(cwd, "seen"))).toBe(true);
    const seen = JSON.parse(readIfThere(join(cwd, "seen")));
    expect(seen.argv).toEqual(words);
    expect(Object.keys(seen.env).filter((name) => /API_KEY|CLAUDE|ORCR/.test(name))).toEqual([]);
  });

  test("a command of one word is not given to a shell", async () => {
    const { home, driver, start } = await setUp(subject);
    const program = join(home, "two words; $x");
    writeFileSync(program, "#!/bin/sh\necho ran; exec sleep 600", { mode: 0o755 });
    const pane = await start("a", { argv: [program] });
    await eventually(() => driver.read(pane)).toContain("ran");
  });

  test("a missing cwd is refused and never becomes HOME", async () => {
    const { home, driver, start } = await setUp(subject);
    await expect(start("a", { cwd: join(home, "absent") })).rejects.toMatchObject(failsWith("invalid_input"));
    await expect(start("a", { cwd: process.execPath })).rejects.toMatchObject(failsWith("invalid_input"));
    expect((await driver.describe()).running).toBe(false);
  });

  test("a paste arrives whole, as text, inside brackets that it can't end", async () => {
    const { driver, recorder } = await setUp(subject);
    const { pane, received } = await recorder("a");
    const long = `${AWKWARD}\n`.repeat(4000);
    await driver.type(pane, { text: long, keys: ["enter"] });
    await driver.type(pane, { text: "" });
    await driver.type(pane, { text: "a\x1b[201~b" });
    await driver.type(pane, { keys: ["1", "y", "tab", "space", "up", "backspace", "ctrl+u", "escape"] });
    const expected = `${bracketed(long)}\r${bracketed("a[201~b")}1y\t \x1b[A\x7f\x15\x1b`;
    await eventually(() => received().length).toBe(expected.length);
    expect(received()).toBe(expected);
  });

  test("ten senders at once give ten whole messages", async () => {
    const { open, recorder } = await setUp(subject);
    const { pane, received } = await recorder("a");
    const texts = Array.from({ length: 10 }, (_, index) => `${index}`.repeat(5000));
    await Promise.all(texts.map(async (text) => (await open()).type(pane, { text, keys: ["enter"] })));
    await eventually(() => received().split("\r").sort()).toEqual(["", ...texts.map(bracketed)]);
  });

  test("closing `a` never touches `a-2`", async () => {
    const { driver, start } = await setUp(subject);
    await start("a-2", { workspace: "a-2" });
    const pane = await start("a", { workspace: "a" });
    await start("a-2", { workspace: "a" });
    await driver.close(pane);
    await driver.close(pane);
    expect(await places(driver)).toEqual(["a a-2", "a-2 a-2"]);
  });

  test("a moved pane keeps its label and identity, and leaves nothing behind", async () => {
    const { driver, start, recorder } = await setUp(subject);
    const { pane, received } = await recorder("a");
    const panes = [pane, await start("b"), await start("c")];
    const moved = await Promise.all(panes.map((each) => driver.move(each, "idle")));
    expect(moved).toMatchObject(panes.map(({ terminal, label }) => ({ terminal, label, workspace: "idle" })));
    expect(await driver.move(pane, "idle")).toEqual(moved[0]);
    expect(await places(driver)).toEqual(["idle a", "idle b", "idle c"]);
    await driver.type(pane, { keys: ["y"] });
    await eventually(received).toBe("y");
    await driver.move(pane, "w");
    expect(await places(driver)).toEqual(["idle b", "idle c", "w a"]);
  });

  test("panes can be made while the last one is exiting", async () => {
    const { driver, start } = await setUp(subject);
    for (let round = 0; round < 4; round++) {
      await Promise.all([start("quick", { argv: ["true"] }), start("missing", { argv: ["/no/such/program"] })]);
    }
    await eventually(() => driver.list()).toEqual([]);
  });

  test("after a restart, the pane that has the old id gets nothing", async () => {
    const { driver, start, recorder } = await setUp(subject);
    const old = await start("a");
    await driver.stop();
    const { pane, received } = await recorder("b");
    const before = await driver.list();
    expect(pane.id).toBe(old.id);
    await expect(driver.type(old, { text: "rm -r .", keys: ["enter"] })).rejects.toBeInstanceOf(PaneGone);
    await expect(driver.read(old)).rejects.toBeInstanceOf(PaneGone);
    await expect(driver.move(old, "idle")).rejects.toBeInstanceOf(PaneGone);
    await expect(driver.attachCommand(old, { takeover: true })).rejects.toBeInstanceOf(PaneGone);
    await driver.close(old);
    expect(await driver.list()).toEqual(before);
    await driver.type(pane, { keys: ["y"] });
    await eventually(received).toBe("y");
  });

  test("a viewer sees one pane and types to it, until a takeover or the pane's end", async () => {
    const { driver, recorder, view } = await setUp(subject);
    const [a, b] = [await recorder("a"), await recorder("b")];
    const first = await view(await driver.attachCommand(a.pane, { takeover: false }));
    const bystander = await view(await driver.attachCommand(b.pane, { takeover: false }));
    await eventually(first.screen).toContain("ready a");
    await eventually(bystander.screen).toContain("ready b");
    await first.type("hello");
    await eventually(a.received).toContain("hello");

    const second = await view(await driver.attachCommand(a.pane, { takeover: true }));
    await eventually(first.isOpen).toBe(false);
    await driver.move(a.pane, "idle");
    await eventually(second.screen).toContain("ready a");
    await driver.close(a.pane);
    await eventually(second.isOpen).toBe(false);
    expect(await bystander.screen()).toContain("ready b");
    expect(await places(driver)).toEqual(["w b"]);
  });

  test("a program that is missing or hangs is host_unavailable", async () => {
    const { home, open } = await setUp(subject);
    const program = join(home, "host");
    const driver = await open({ program, deadlineMs: 200 });
    await expect(driver.describe()).rejects.toMatchObject(failsWith("host_unavailable"));
    writeFileSync(program, "#!/bin/sh\nexec sleep 600", { mode: 0o755 });
    await expect(driver.describe()).rejects.toThrow("didn't answer within 200 ms");
  });
});
