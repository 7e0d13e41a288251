import type { ProjectConfig } from "../../config/schema.js";
import { choiceHint } from "../../contract/suggest.js";
import type { Environment } from "../../os/environment.js";
import { offeredProviders } from "../../providers/registry.js";
import type { Call } from "../runtime/call.js";

/** Warns of names in config that are no provider's. The schema can't catch such a typo, as config can add providers. */
export function warnOfUnknownProviders(
  { runtime: { config }, warn }: Call,
  env: Environment,
  project: ProjectConfig = {},
): void {
  const known = offeredProviders(config, env).map(({ name }) => name);
  const check = (key: string, name: string | undefined): void => {
    if (name !== undefined && !known.includes(name))
      warn(`${key} names no provider: "${name}". ${choiceHint(name, known)}`);
  };
  for (const [name, entry] of Object.entries(config.providers))
    check(`Config's providers.${name}${entry.extends ? ".extends" : ""}`, entry.extends ?? name);
  for (const [whose, { default_provider, profiles = {} }] of [
    ["Config's", config],
    ["The project's", project],
  ] as const) {
    check(`${whose} default_provider`, default_provider);
    for (const [name, { provider }] of Object.entries(profiles)) check(`${whose} profiles.${name}.provider`, provider);
  }
}
