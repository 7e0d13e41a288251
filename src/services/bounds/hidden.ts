import { isAbsolute, join } from "node:path";
import type { Config } from "../../config/defaults.js";
import { hasMaskedSecrets, withVariables } from "../../config/provider-variables.js";
import { PANE_HOSTS } from "../../hosts/registry.js";
import { type Environment, expandHome } from "../../os/environment.js";
import { isUnder, realPathOf } from "../../os/files.js";
import type { Home } from "../../os/home.js";
import { BUILT_IN_PROVIDERS } from "../../providers/registry.js";

/** Where credentials are usually kept. A path that begins with a variable applies only if that is set. */
const CREDENTIALS = [
  ...["~/.ssh", "~/.gnupg", "$GNUPGHOME", "~/.password-store", "~/.local/share/keyrings", "~/Library/Keychains"],
  ...["~/.netrc", "$NETRC", "~/.git-credentials", "~/.config/git/credentials", "~/.pgpass", "~/.my.cnf"],
  ...["~/.config/gh", "$GH_CONFIG_DIR", "~/.config/hub", "~/.config/glab-cli", "~/.config/github-copilot"],
  ...["~/.aws", "$AWS_SHARED_CREDENTIALS_FILE", "$AWS_WEB_IDENTITY_TOKEN_FILE", "~/.azure", "$AZURE_CONFIG_DIR"],
  ...["~/.config/gcloud", "$CLOUDSDK_CONFIG", "$GOOGLE_APPLICATION_CREDENTIALS", "~/.oci", "~/.config/doctl"],
  ...["~/.kube", "$KUBECONFIG", "~/.vault-token", "~/.terraformrc", "~/.terraform.d/credentials.tfrc.json"],
  ...["~/.docker/config.json", "$DOCKER_CONFIG/config.json", "~/.config/containers/auth.json", "$REGISTRY_AUTH_FILE"],
  ...["$XDG_RUNTIME_DIR/containers/auth.json", "~/.config/helm/registry", "~/.config/rclone", "~/.config/op"],
  ...["~/.npmrc", "$NPM_CONFIG_USERCONFIG", "~/.yarnrc.yml", "~/.pypirc", "~/.config/pypoetry/auth.toml"],
  ...["~/.cargo/credentials", "~/.cargo/credentials.toml", "$CARGO_HOME/credentials.toml", "~/.gem/credentials"],
  ...["~/.m2/settings.xml", "~/.gradle/gradle.properties", "~/.config/composer/auth.json"],
  "~/.cache/huggingface/token",
];

/** The folders of ORCR_HOME that may hold agents' secrets, or the ways into their terminals and channels. */
export const PRIVATE_FOLDERS = ["env", "stderr", "panes", "hosts", "tmux", "channels", "snapshots", "deltas"];

/** The paths that an agent below `bypass` can't read, each also with its links resolved. */
export function hiddenPaths(home: Home, config: Config, env: Environment): string[] {
  const added = config.hidden_paths.filter((path) => !path.startsWith("!"));
  const exempt = config.hidden_paths.filter((path) => path.startsWith("!")).map((path) => path.slice(1));
  const logins = BUILT_IN_PROVIDERS.flatMap(({ files }) => files.logins);
  const sockets = PANE_HOSTS.flatMap(({ privatePaths }) => privatePaths);
  const open = locateAll(exempt, env).map(realPathOf);
  const credentials = locateInAccounts([...CREDENTIALS, ...logins, ...sockets, ...added], config, env).filter(
    (path) => !open.some((folder) => isUnder(realPathOf(path), folder)),
  );
  return withRealPaths([
    ...credentials,
    ...(hasMaskedSecrets(config) ? [home.config] : []),
    ...PRIVATE_FOLDERS.map((name) => home.path(name)),
  ]);
}

/** Where these files are: for this environment, and for each account that config gives a provider. */
export function locateInAccounts(places: string[], config: Config, env: Environment): string[] {
  const accounts = Object.values(config.providers).flatMap((one) => (one.env ? [withVariables(env, one.env)] : []));
  return [env, ...accounts].flatMap((account) => locateAll(places, account));
}

/** Fills in `~` and `$VARIABLE`. What is under ~/.config is also where XDG_CONFIG_HOME says. */
export function locateAll(places: string[], env: Environment): string[] {
  const moved = places.filter((place) => place.startsWith("~/.config/"));
  return [...places, ...moved.map((place) => place.replace("~/.config", "$XDG_CONFIG_HOME"))].flatMap((place) => {
    const [, name, rest = ""] = /^\$(\w+)(.*)/.exec(place) ?? [];
    if (name === undefined) return expandHome(place, env);
    const folders = (env[name] ?? "").split(":").filter((path) => isAbsolute(path) && !path.startsWith("/dev/"));
    return folders.map((folder) => join(folder, rest));
  });
}

export function withRealPaths(paths: string[]): string[] {
  return [...new Set(paths.flatMap((path) => [path, realPathOf(path)]))];
}
