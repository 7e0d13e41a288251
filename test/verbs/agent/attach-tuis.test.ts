import { expect, test } from "vitest";
import { TMUX } from "../../panes/hosts.js";
import { TOKENS } from "../../support/model/script.js";
import { takeSeat } from "../../support/seat.js";

/** A headless agent `w` that has had a turn, with its provider's own TUI open at a person's terminal. */
async function visit(provider: string) {
  const world = await TMUX.createWorld({ programs: [provider] });
  const { agent } = await world.ok("agent ask --name w -a", provider, "@sh echo $((6 * 7))one");
  const seat = await takeSeat(world, { width: 120, height: 40 });
  await seat.enter("orcr agent attach w; echo exit $?");
  if (provider === "codex") await seat.accept("Open restricted");
  await seat.sees("42one");
  const submit = async (text: string) => {
    await seat.paste(text);
    await seat.sees(text.trim());
    await seat.keys("Enter");
  };
  return { world, agent, seat, submit };
}

test.each(["claude", "codex"])("a person goes on in %s's own TUI, and orcr from where they left", async (provider) => {
  const { world, agent, seat, submit } = await visit(provider);
  await submit("@sh echo $((6 * 7))$ORCR_PATH ");
  await seat.sees("42w");
  await expect
    .poll(async () => (await world.ok("agent logs w --tail 1")).messages, { interval: 200 })
    .toMatchObject([{ role: "assistant", text: "42w" }]);
  await submit("/exit");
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
});
