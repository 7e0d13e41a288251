import { join } from "node:path";
import { writeToFifo } from "../../os/streams/fifo.js";
import { REQUESTS_FIFO, UNUSED } from "../../services/bounds/channel.js";

// Asks the agent's runner for the process that carries out one call outside the sandbox.

let spare: { folder: string; id: string } | null = null;

/** Asks before the call is known, so that the process loads while this one does. */
export function requestSpareProcess(folder: string): void {
  const id = requestProcess(folder);
  spare = id === null ? null : { folder, id };
  process.once("exit", dismissSpareProcess);
}

/** Gives the call's id, which names its FIFOs. Null if the runner isn't listening. */
export function requestProcess(folder: string): string | null {
  if (spare?.folder === folder) {
    const { id } = spare;
    spare = null;
    return id;
  }
  // Loading node:crypto would take longer than all this. The id only has to differ from the shell's other ones.
  const id = Array.from({ length: 36 }, () => Math.floor(Math.random() * 16).toString(16)).join("");
  return tell(folder, id) ? id : null;
}

export function dismissSpareProcess(): void {
  if (spare) tell(spare.folder, `${spare.id} ${UNUSED}`);
  spare = null;
}

function tell(folder: string, line: string): boolean {
  // The first line feed ends any half line that another command has left there.
  return writeToFifo(join(folder, REQUESTS_FIFO), `\n${line}\n`);
}
