import { join } from "node:path";
import { z } from "zod/v3";
import { reaches } from "../../../contract/access.js";
import { OrcrError } from "../../../contract/errors.js";
import { namesIn, readOwnFile } from "../../../os/files.js";
import type { Bounds } from "../../shared/bounds.js";
import type { Launch } from "../../shared/session.js";
import { codexHome } from "../protocol/rollout.js";
import type { Overrides } from "./overrides.js";

// Behind Codex's proxy a command has a loopback of its own, no Unix socket outside, and only the listed hosts.

export const proxySchema = z
  .object({ domains: z.record(z.string()).nullish(), unix_sockets: z.record(z.string()).nullish() })
  .catch({});

/** Matches a `network_rule` that doesn't plainly refuse, and captures its host. */
const NETWORK_RULE = /^\s*network_rule\((?![^)]*"(?:deny|forbidden|prompt)")(?:[^)]*?host\s*=)?\s*"([^"]+)"/gm;

/** The value of `features.network_proxy`. Codex merges it with the user's, so the user's extra hosts are denied. */
export function proxyOf(launch: Launch, bounds: Bounds, user: z.infer<typeof proxySchema>): Overrides {
  const isExtra = (host: string): boolean => !reaches(bounds, host);
  const extra = Object.entries(user.domains ?? {}).flatMap(([host, rule]) =>
    rule === "allow" && isExtra(host) ? host : [],
  );
  const undeniable = [...extra.filter((host) => host === "*"), ...hostsInRules(launch).filter(isExtra)];
  if (undeniable.length > 0) {
    throw new OrcrError("unsupported", `Your Codex settings let every command reach ${undeniable.join(", ")}.`, {
      hint: "Pass --allow-host or --network, or remove the network_rule from its rules or the domain from config.toml.",
    });
  }
  const each = (keys: string[], rule: string): Overrides => Object.fromEntries(keys.map((key) => [key, rule]));
  return {
    enabled: true,
    allow_local_binding: true,
    dangerously_allow_all_unix_sockets: false,
    unix_sockets: each(Object.keys(user.unix_sockets ?? {}), "deny"),
    domains: { ...each(extra, "deny"), ...each(bounds.network ? ["*"] : bounds.allow_hosts, "allow") },
  };
}

/** The hosts that the user has told Codex always to allow. These outrank any denial. */
function hostsInRules(launch: Launch): string[] {
  const folder = join(codexHome(launch), "rules");
  const texts = namesIn(folder).flatMap((name) => (name.endsWith(".rules") && readOwnFile(join(folder, name))) || []);
  return texts.flatMap((text) => [...text.matchAll(NETWORK_RULE)].map(([, host = ""]) => host.toLowerCase()));
}
