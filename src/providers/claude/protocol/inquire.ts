import { settlesWithin } from "../../../os/time.js";
import type { Installation } from "../../shared/provider.js";
import { Connection, QUIET_ARGS, type Reply } from "./connection.js";

export const PROBE_MS = 15_000;

/** Starts Claude for one control request, with no session and no model request. Null if it doesn't reply. */
export async function inquire(installation: Installation, subtype: string, args: string[] = []): Promise<Reply | null> {
  const connection = new Connection(installation, [...QUIET_ARGS, "--no-session-persistence", ...args], () => {});
  const asked = connection.request(subtype);
  await settlesWithin(asked, PROBE_MS);
  const reply = await Promise.race([asked, null]);
  await connection.process.stop({ busy: reply === null });
  return reply;
}
