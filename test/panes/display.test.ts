import { expect, test } from "vitest";
import { CLAUDE, CODEX } from "../conformance/subjects.js";
import { TMUX } from "./hosts.js";
import { setUp } from "./setup.js";

// Retries and silence show only on the screen, and a user's settings change how it is drawn.

test.each([CLAUDE, CODEX])(
  "a rejected key and a stall end a turn of $provider, in a display set for accessibility",
  async (subject) => {
    const desk = await setUp(subject, TMUX, { animated: false, config: { stall_timeout: "6s", transient_retries: 0 } });
    desk.write("../.claude/settings.json", JSON.stringify({ prefersReducedMotion: true, axScreenReader: true }));
    await desk.fails("login_required", "agent ask", "@block login");
    expect(desk.model.requests.length).toBeLessThan(6);

    desk.model.play("silence");
    expect((await desk.fails("timeout", "agent ask hello")).error.details).toMatchObject({ of: "stall" });
  },
);
