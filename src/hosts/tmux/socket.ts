import { join } from "node:path";
import { realPathOf } from "../../os/files.js";
import { sha256 } from "../../os/hash.js";
import type { DriverOptions } from "../shared/driver.js";

/** macOS allows 103 bytes, Linux 107. */
const MAX_SOCKET_PATH = 103;

interface Socket {
  path: string;
  /** What selects it. With `-L`, tmux makes the folder and checks that it is private. */
  flags: ["-S" | "-L", string];
}

/** In the state directory if a socket's path can be that long, else in tmux's own private directory. */
export function socketOf({ stateDir, session }: Pick<DriverOptions, "stateDir" | "session">): Socket {
  const path = join(realPathOf(stateDir), `tmux-${session}.sock`);
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH) return { path, flags: ["-S", path] };
  const name = `orcr-${sha256(path).slice(0, 12)}`;
  return { path: join(realPathOf("/tmp"), `tmux-${process.getuid?.()}`, name), flags: ["-L", name] };
}
