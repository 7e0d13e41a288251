import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";

const ADDON = "node_modules/better-sqlite3";

/** Makes a repository in the folder with the checkout's files as they are now, for npm to install orcr from. */
export async function createSource(folder: string) {
  const source = join(folder, "source");
  const { stdout } = await execa`git ls-files -z --cached --others --exclude-standard`;
  for (const file of stdout.split("\0").filter((path) => existsSync(path))) cpSync(file, join(source, file));

  // The addon that is compiled here fits only the version that is installed here.
  const { version } = JSON.parse(readFileSync(join(ADDON, "package.json"), "utf8"));
  const manifest = JSON.parse(readFileSync("package.json", "utf8"));
  manifest.dependencies["better-sqlite3"] &&= version;
  writeFileSync(join(source, "package.json"), JSON.stringify(manifest));

  const env = { ...(await npmEnvironment(folder)), ...(await offerAddon(folder, version)) };
  const inSource = execa({ cwd: source, env, extendEnv: false });
  await inSource`git init -q`;
  await inSource`git add -A`;
  await inSource`git -c user.name=Ada -c user.email=ada@example.com commit -qm Release`;
  // This spares `npm pack` an install of the build's packages. A git URL is cloned without it.
  symlinkSync(resolve("node_modules"), join(source, "node_modules"));

  return {
    url: `file://${source}`,
    /** Runs a global install from the repository's folder, and returns the new prefix that it went to. */
    async install(name: string, command: string) {
      const prefix = join(folder, name);
      mkdirSync(join(prefix, "lib"), { recursive: true });
      await inSource({ env: { ...env, npm_config_prefix: prefix } })`sh -c ${command}`;
      return prefix;
    },
  };
}

/** A throwaway HOME, from which npm still finds this machine's registry, its settings and its cache. */
async function npmEnvironment(home: string) {
  const config = JSON.parse((await execa`npm config list --json`).stdout);
  const kept = ["registry", "cache", "userconfig", "globalconfig"].map((key) => [`npm_config_${key}`, config[key]]);
  const others = Object.entries(process.env).filter(([name]) => !/^(npm_|GIT_|XDG_|NODE_ENV$)/i.test(name));
  return {
    ...Object.fromEntries([...others, ...kept]),
    // `npm test` puts the checkout's tools on the PATH, where they would hide a build that lacks its own.
    PATH: process.env.PATH.split(":")
      .filter((path) => !path.endsWith("node_modules/.bin"))
      .join(":"),
    HOME: home,
    npm_config_prefer_offline: "true",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  };
}

/** Has better-sqlite3's install script take the checkout's addon, where it would download or compile one. */
async function offerAddon(folder: string, version: string) {
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  await execa`tar -czf ${join(folder, name)} -C ${ADDON} build/Release/better_sqlite3.node`;
  return { npm_config_better_sqlite3_local_prebuilds: folder };
}
