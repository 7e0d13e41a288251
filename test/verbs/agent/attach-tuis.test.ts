import { expect, test } from "vitest";
import { TOKENS } from "../../support/model/script.js";
import { takeSeat } from "../../support/seat.js";
import { createWorld } from "../../support/world.js";

const TUIS = [{ provider: "claude", trust: "Yes, I trust this folder", accept: ["Down", "Enter"], quit: "/exit" }];

test.each(TUIS)("a person goes on in $provider's own TUI, and watches it in a pane", async (tui) => {
  const world = await createWorld({ programs: [tui.provider] });
  const { agent } = await world.ok("agent ask --name w -a", tui.provider, "@sh echo $((6 * 7))one");
  const seat = await takeSeat(world, { width: 120, height: 40 });
  const submit = async (text: string) => {
    await seat.paste(text);
    await seat.sees(text);
    await seat.keys("Enter");
  };
  await seat.enter("orcr agent attach w; echo exit $?");
  await seat.sees(tui.trust);
  await seat.keys(...tui.accept);
  await seat.sees("42one");
  await submit("@sh echo $((6 * 7))$ORCR_PATH");
  await seat.sees("42w");
  await expect
    .poll(async () => (await world.ok("agent logs w --tail 1")).messages)
    .toMatchObject([{ role: "assistant", text: "42w" }]);
  await submit(tui.quit);
  await seat.sees("exit 0");
  expect(await world.ok("agent resume w", "@say three")).toMatchObject({
    text: "three",
    turn_number: 2,
    continuity: "verified",
    agent: { session_id: agent.session_id },
    usage: { output_tokens: TOKENS.output },
  });
  const { messages } = await world.ok("agent logs w");
  expect(messages.filter(({ role }) => role === "user")).toHaveLength(3);

  await world.ok("agent ask --name p --host tmux --gc never -a", tui.provider, "@sh echo $((6 * 7))pane");
  await seat.enter("clear; orcr agent attach p; echo exit $?");
  await seat.sees("42pane");
  await submit("@say typed");
  await world.untilAgent("p", { status: "idle", turn_count: 2 });
  await seat.keys("C-b", "d");
  await seat.sees("exit 0");
});
