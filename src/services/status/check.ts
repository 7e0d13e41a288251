import { type Failure, failure } from "../../contract/errors.js";
import type { Survey } from "./survey.js";

/** Why `status --check` fails on this host, if it does. */
export function faultOf({ host, isDefault, report }: Survey): Failure | null {
  const { installed, version, drift, error } = report;
  if (isDefault && !installed) {
    return failure("host_unavailable", `${host.name} is not installed.`, { hint: host.installHint, retryable: false });
  }
  if (error || !drift?.length) return error;
  return failure("protocol_mismatch", `${host.name} ${version} differs from what orcr relies on: ${drift.join(" ")}`, {
    hint: `Upgrade orcr or ${host.name}. Until then, run \`orcr config set host headless\`.`,
    details: { host: host.name, drift },
  });
}

/** A warning, if the host's contract was not compared and no error says why. */
export function omissionOf({ host, report }: Survey): string | null {
  if (!host.contract || report.drift || report.error) return null;
  return `${host.name} was not checked: ${report.installed ? "this is a sandbox" : "it is not installed"}.`;
}
