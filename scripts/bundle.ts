import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, type BuildResult, build } from "esbuild";

const bundledPackages = new Set<string>();

/** Builds, and notes the packages whose code went in: their licences must go wherever it does. */
export async function bundle(options: BuildOptions): Promise<BuildResult> {
  const result = await build({ ...options, metafile: true });
  for (const input of Object.keys(result.metafile.inputs)) {
    const folder = input.match(/^[^:]*node_modules\/(@[^/]+\/)?[^/]+/)?.[0];
    if (folder) bundledPackages.add(folder);
  }
  return result;
}

/** The notices of every package bundled so far. */
export function thirdPartyNotices(): string {
  return [...new Set([...bundledPackages].map(noticeOf))].sort().join(`\n\n${"-".repeat(80)}\n\n`);
}

function noticeOf(folder: string): string {
  const read = (file: string): string => readFileSync(join(folder, file), "utf8").trim();
  const { name, version, license } = JSON.parse(read("package.json"));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`${name} ${version} (${license})`, ...texts.map(read)].join("\n\n");
}
