import { fromBytePath } from "../../os/byte-paths.js";
import type { Git } from "./git.js";

// A repository's own config may name a script as a filter or a merge driver, and a confined agent may have edited that.

/** git-crypt and LFS, as they set themselves up. They are installed programs, and no files of the project's. */
const INSTALLED_FILTER = /^"?(?<program>(?:\/[\w./+-]*\/)?git-(?:crypt|lfs))"? (?<rest>[\w%=. -]+)$/;

interface Drivers {
  /** The filters that are switched off. */
  filters: string[];
  /** The values that replace those of the config, by key. */
  overrides: Map<string, string>;
}

/** A copy that runs no program of the project's: no such filter or merge driver, and no fetch of a missing object. */
export async function distrusting(git: Git): Promise<{ git: Git; filters: string[] }> {
  const { filters, overrides } = await ownDrivers(git);
  // LFS would download from the address in .lfsconfig, which is a file of the project's too.
  const offline = git.configured([...overrides, ["lfs.url", "file:///dev/null"]]);
  return { git: offline.with({ variables: { GIT_ALLOW_PROTOCOL: "" } }), filters };
}

async function ownDrivers(git: Git): Promise<Drivers> {
  const fields = (await git.fields(["config", "--list", "--show-scope", "-z"])).map(fromBytePath);
  const own = fields.filter((_, at) => at % 2 === 1 && ["local", "worktree"].includes(fields[at - 1] ?? ""));
  const overrides = new Map<string, string>();
  const filters = new Set<string>();
  for (const entry of own) {
    const [key = "", value = ""] = entry.split(/\n(.*)/s);
    const filter = /^filter\.(.*)\.(?:clean|smudge|process)$/s.exec(key)?.[1];
    const { program, rest } = INSTALLED_FILTER.exec(value)?.groups ?? {};
    if (/^merge\..*\.driver$/s.test(key) && value !== "true") overrides.set(key, "false");
    // It is looked up on the PATH, since its folder might be one of the project's.
    else if (filter !== undefined && program) overrides.set(key, `${program.split("/").at(-1)} ${rest}`);
    else if (filter !== undefined) filters.add(filter);
  }
  for (const name of filters)
    for (const key of ["clean", "smudge", "process", "required"]) overrides.set(`filter.${name}.${key}`, "");
  return { filters: [...filters], overrides };
}
