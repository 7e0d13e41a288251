import { resolve } from "node:path";
import type { ToolUse } from "../../../contract/blocked.js";
import { isDirectory } from "../../../os/files.js";
import { accessTo, type Bounds } from "../../shared/bounds.js";
import type { Launch } from "../../shared/session.js";
import { editedFile, NATIVE_TOOLS } from "../settings/permissions.js";

// Claude doesn't count what its sandbox stops among its denials. Only the call's output tells.

const BY_SANDBOX = /^<sandbox_violations>$|(: |\] )Read-only file system(:|$| \()|EROFS: read-only file system,/im;
/** A program that ignores the sandbox's proxy finds no network at all. */
const NO_ROUTE =
  /getaddrinfo EAI_AGAIN|connect ENETUNREACH|Network is unreachable|Temporary failure in name resolution/;

/** Whether the output shows that the sandbox stopped the call, or a part of it. */
export function metSandbox(bounds: Bounds, { tool }: ToolUse, output: string, isError: boolean): boolean {
  if (!bounds.sandboxed || !NATIVE_TOOLS.shell.includes(tool)) return false;
  const missesHidden = (path: string): boolean => output.includes(path);
  return BY_SANDBOX.test(output) || (isError && (NO_ROUTE.test(output) || bounds.hidden.some(missesHidden)));
}

/** Claude checks an edit before its rules do, and stumbles there on the folder that stands in for a guarded file. */
export function metPlaceholder({ cwd, bounds }: Launch, call: ToolUse): boolean {
  const file = editedFile(call);
  if (!file || !bounds) return false;
  const path = resolve(cwd, file);
  return isDirectory(path) && accessTo(bounds, path) !== "write";
}
