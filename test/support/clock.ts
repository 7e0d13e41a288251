import { renameSync, symlinkSync } from "node:fs";
import type { Machine } from "./machine.js";
import { installTampered } from "./tamper.js";

export const HOUR = 3_600_000;

/** Moves the clocks that each of orcr's processes reads, so that no test has to outrun a real deadline. */
export function movableClock(machine: Machine) {
  const link = `${machine.home}/clocks-ahead`;
  const ahead = { wall: 0, monotonic: 0 };
  const move = (wall: number, monotonic: number) => {
    ahead.wall += wall;
    ahead.monotonic += monotonic;
    symlinkSync(JSON.stringify(ahead), `${link}.new`);
    renameSync(`${link}.new`, link);
  };
  move(0, 0);
  installTampered(machine, {
    prelude: `const ahead = () => JSON.parse(require("node:fs").readlinkSync(${JSON.stringify(link)}));
      const [wall, monotonic] = [Date.now, performance.now.bind(performance)];
      Date.now = () => wall() + ahead().wall;
      performance.now = () => monotonic() + ahead().monotonic;`,
  });
  return {
    /** Someone sets the wall clock. */
    jump: (ms: number) => move(ms, 0),
    /** Time goes by. */
    pass: (ms: number) => move(ms, ms),
  };
}
