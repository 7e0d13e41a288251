import { expect } from "vitest";
import { openTerminal, PROMPT } from "./terminal.js";
import type { World } from "./world.js";

export type Seat = Awaited<ReturnType<typeof takeSeat>>;

/** A person at a terminal in this world, with a shell that is ready for them. */
export async function takeSeat(world: World, options?: Parameters<typeof openTerminal>[1]) {
  const terminal = await openTerminal(world, options);
  world.onCleanUp(terminal.close);
  const screen = () => expect.poll(terminal.screen, { interval: 50 });
  const sees = (text: string | RegExp) => screen().toMatch(text);
  /** Takes a dialog's selected option. Codex discards keys that come just after it has drawn one, so this presses until it goes. */
  async function accept(option: string) {
    await sees(option);
    const press = async () => {
      const shown = await terminal.screen();
      if (shown.includes(option)) await terminal.keys("Enter");
      return shown;
    };
    await expect.poll(press, { interval: 50 }).not.toContain(option);
  }
  await sees(PROMPT);
  return { ...terminal, sees, accept, seesNo: (text: string | RegExp) => screen().not.toMatch(text) };
}
