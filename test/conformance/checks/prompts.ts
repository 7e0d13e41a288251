import { expect } from "vitest";
import { PNG } from "../../support/images.js";
import type { Check } from "../trial.js";

export const promptChecks: Check[] = [
  {
    name: "a 2 MB prompt that begins --help reaches the model whole, and so long an answer comes back whole",
    async run({ setUp, claims, host }) {
      const world = await setUp();
      // Numbered, since some providers take a repetitive answer for a loop.
      const lines = Array.from({ length: 48_000 }, (_, number) => `${number} naïve 日本語 🙂 "a" $HOME \`id\` \\.`);
      const prompt = ["--help", ...lines].join("\n");
      expect(Buffer.byteLength(prompt)).toBeGreaterThan(2 ** 21);
      const { result, error } = await world.orcr("agent ask --name a -p -", { input: prompt });
      // A pane may be unable to carry it, but must then say so.
      if (host !== "headless" && error) return expect(error.code).toBe("unsupported");
      expect(error).toBeNull();
      // Compared like this, a failure doesn't print megabytes.
      expect(result.text === prompt, result.text.slice(0, 200)).toBe(true);
      if (claims("transcript")) expect((await world.ok("agent logs a --last-response")).text === prompt).toBe(true);
    },
  },
  {
    name: "an image reaches the model beside its prompt, and is no part of the transcript's text",
    needs: ["image"],
    async run({ setUp, subject, claims }) {
      const world = await setUp();
      world.write("dot.png", PNG);
      const { text } = await world.ok("agent ask --name a --image dot.png hello");
      if (!subject.real) return expect(text).toContain("image/png");
      expect(text).toBe("hello");
      expect(world.model.requests.at(-1).images).toEqual([`data:image/png;base64,${PNG.toString("base64")}`]);
      if (!claims("transcript")) return;
      const { messages } = await world.ok("agent logs a");
      expect(messages.map((message) => message.text)).toEqual(["hello", "hello"]);
    },
  },
  {
    name: "--raw hands the provider its own slash command",
    needs: ["raw"],
    async run({ setUp, subject: { slashCommand } }) {
      const world = await setUp();
      const turn = await world.ok("agent ask --raw", slashCommand ?? "/none");
      expect(turn.status).toBe("completed");
      // The model would say it back.
      if (slashCommand) expect(turn.text).not.toBe(slashCommand);
    },
  },
  {
    name: "a task is a thread with a name",
    needs: ["task_surface"],
    async run({ setUp }) {
      const world = await setUp();
      const { agent } = await world.ok("agent ask --surface task --label", "Tidy the attic", "hello");
      expect(agent).toMatchObject({ surface: "task", label: "Tidy the attic", worktree: null });
      const { stdout } = await world.sh("grep -rl --exclude-dir=.orcr 'Tidy the attic' ~");
      expect(stdout).not.toBe("");
    },
  },
];
