import { describe, expect, test } from "vitest";
import type { Subject } from "../conformance/subjects.js";
import type { Host } from "../conformance/trial.js";
import { type Desk, setUp } from "./setup.js";

/** Declares the tests of what must hold when orcr and a person type to the same TUI. */
export function checkTyping(subject: Subject, host: Host) {
  async function setUpIdle() {
    const desk = await setUp(subject, host, { animated: true });
    await desk.ok("agent ask --name a --gc never first");
    return desk;
  }

  describe(`${subject.provider} on ${host.name}`, () => {
    test("a long paste arrives once and whole, text that looks like a command runs nothing, and a draft gives way", async () => {
      const desk = await setUpIdle();
      const long = Array.from({ length: 1500 }, (_, line) => `${line} naïve 日本語 "a" $HOME \`id\` \\.`).join("\n");
      const prompts = [long, "!touch ran", "/exit", "exit", "--help", "ends in \\", "日本語"];
      for (const prompt of prompts) await expectEcho(desk, prompt);
      for (const keys of ["\x1b[201~\r!touch ran\r", "stop\x03"]) {
        await desk.fails("unsupported", "agent resume a -p -", { input: keys });
      }

      await desk.draft("a", "half a thought\nand its second line");
      await desk.press("a", "left", "left");
      if (host.name === "tmux") await desk.tmux("copy-mode", "-u");
      await expectEcho(desk, "last");
      await expectEchoDespiteLostEnter(desk, "once more");
      expect(await promptsOf(desk)).toEqual(["first", ...prompts, "last", "once more"]);
      expect(desk.exists("ran")).toBe(false);
    });

    test("ten senders at once give ten whole messages", async () => {
      const desk = await setUpIdle();
      const messages = Array.from({ length: 10 }, (_, sender) => `from ${sender}\n${`${sender} `.repeat(200)}end`);
      await Promise.all(messages.map((text, sender) => desk.ok(`agent send a ${sender % 2 ? "--now" : ""}`, text)));
      expect((await desk.ok("agent wait a")).turns).toMatchObject([{ status: "completed" }]);
      const received = (await promptsOf(desk)).join("\n");
      expect(messages.map((text) => received.split(text).length - 1)).toEqual(messages.map(() => 1));
    });

    test("what a person types is a turn, past admission, and their Esc interrupts it", async () => {
      const desk = await setUp(subject, host, { animated: true, config: { max_live: 1 } });
      await desk.ok("agent ask --name a --gc never first");
      const [slot, tool] = [desk.gate("slot"), desk.gate("tool")];
      await desk.ok("agent run -a mock --host headless --name busy", slot.prompt);
      await slot.reached();

      await desk.type("a", "plum");
      await desk.untilTurn("a", { turn_number: 2, origin: "person", status: "completed", text: "plum" });
      await desk.type("a", tool.prompt);
      await tool.reached();
      await desk.untilTurn("a", { turn_number: 3, status: "running", delivery: "confirmed" });
      await desk.press("a", "escape");
      await desk.untilTurn("a", { turn_number: 3, status: "interrupted", agent: { status: "idle" } });

      await desk.type("a", "@sleep 1h");
      await desk.untilTurn("a", { turn_number: 4, status: "running", delivery: "confirmed" });
      await desk.press("a", "escape");
      await desk.untilTurn("a", { turn_number: 4, status: "interrupted" });

      slot.open();
      expect(await desk.ok("agent resume a pear")).toMatchObject({ turn_number: 5, text: "pear" });
    });
  });
}

async function expectEcho(desk: Desk, prompt: string) {
  const { text } = await desk.ok("agent resume a -p -", { input: prompt });
  expect(text === prompt, text.slice(0, 200)).toBe(true);
}

/** The terminal drops each Enter until the prompt shows in the box, as a TUI that is busy starting may. */
async function expectEchoDespiteLostEnter(desk: Desk, prompt: string) {
  const { pid } = desk.processes().find(({ role }) => role === "pane");
  const stty = async (setting: string) => expect((await desk.sh(`stty ${setting} < /proc/${pid}/fd/0`)).code).toBe(0);
  await stty("igncr");
  const echo = expectEcho(desk, prompt);
  await expect.poll(() => desk.screen("a")).toContain(prompt);
  await stty("-igncr");
  await echo;
}

async function promptsOf(desk: Desk) {
  const { messages } = await desk.ok("agent logs a");
  return messages.filter(({ role }) => role === "user").map(({ text }) => text);
}
