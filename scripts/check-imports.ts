import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import ts from "typescript";

// Checks the imports of src/, or of the folder given, against the rules in docs/architecture.md. Type imports and
// dynamic imports count. Biome's noImportCycles only sees rings of files.

/** From the top down. A folder may import those of its own layer and of the layers below. */
const LAYERS = [
  ["frontends"],
  ["processes"],
  ["verbs"],
  ["services"],
  ["core", "sessions"],
  ["providers", "hosts", "git", "store"],
  ["config"],
  ["os", "contract"],
];
/** The core runs in a simulation, so it may use nothing that acts on the world. */
const CORE_MAY_IMPORT = ["store", "config", "contract", "os", "node:util", "node:path"];

interface Import {
  /** Relative to the root. */
  from: string;
  /** Relative to the root, or the name of a package or of a module of Node's. */
  to: string;
  isOwn: boolean;
}

function importsUnder(root: string): Import[] {
  const files = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".ts"));
  return files.sort().flatMap((from) =>
    ts.preProcessFile(readFileSync(join(root, from), "utf8"), true, true).importedFiles.map(({ fileName }) => {
      const isOwn = fileName.startsWith(".");
      return { from, to: isOwn ? join(dirname(from), fileName).replace(/\.js$/, ".ts") : fileName, isOwn };
    }),
  );
}

function brokenRule({ from, to, isOwn }: Import): string | null {
  const [upper = "", lower = ""] = [from, to].map((path) => (isOwn || path === from ? path.split("/")[0] : path));
  if (isOwn && basename(to) === "main.ts") return "a main.ts is a program, which importing would run";
  if (isOwn && upper === lower) return null;
  if (upper === "core" && !CORE_MAY_IMPORT.includes(lower)) return `core imports only ${CORE_MAY_IMPORT.join(", ")}`;
  if (!isOwn) return null;
  // A file in the root, such as the loader, is above every layer.
  const layerOf = (name: string): number => LAYERS.findIndex((layer) => layer.includes(name));
  const stray = [upper, lower].find((name) => layerOf(name) === -1 && !name.endsWith(".ts"));
  if (stray) return `${stray} is in no layer: add it to LAYERS in scripts/check-imports.ts`;
  if (upper === "sessions" && lower === "core") return "sessions knows nothing of core";
  return layerOf(upper) > layerOf(lower) ? `${lower} is in a layer above ${upper}` : null;
}

/** The two sibling folders that an import leads between. A folder's loose files count as one beside its subfolders. */
function edgeOf({ from, to }: Import): [string, string] {
  const [a, b] = [from, to].map((file) => [...file.split("/").slice(0, -1), "*.ts"]) as [string[], string[]];
  const depth = a.findIndex((name, at) => name !== b[at]) + 1;
  return [a.slice(0, depth).join("/"), b.slice(0, depth).join("/")];
}

/** The shortest ring through each folder, each with one import for every edge. */
function ringsOf(imports: Import[]): string[] {
  const graph = new Map<string, Map<string, Import>>();
  for (const one of imports.filter(({ isOwn }) => isOwn)) {
    const [from, to] = edgeOf(one);
    if (from !== to) graph.set(from, (graph.get(from) ?? new Map()).set(to, one));
  }
  const rings = new Map<string, string>();
  for (const start of graph.keys()) {
    const routes = new Map<string, Import[]>([[start, []]]);
    for (const [folder, route] of routes) {
      const edges = graph.get(folder) ?? new Map<string, Import>();
      for (const [next, one] of edges) if (!routes.has(next)) routes.set(next, [...route, one]);
      const back = edges.get(start);
      if (!back) continue;
      const ring = [...route, back];
      const folders = ring.map((one) => edgeOf(one)[0]);
      const lines = [`A ring of folders: ${[...folders, start].join(" -> ")}`, ...ring.map(describe)];
      const key = folders.sort().join();
      if (!rings.has(key)) rings.set(key, lines.join("\n  "));
      break;
    }
  }
  return [...rings.values()];
}

function describe({ from, to }: Import): string {
  return `${from} imports ${to}`;
}

const imports = importsUnder(process.argv[2] ?? "src");
const broken = imports.flatMap((one) => {
  const rule = brokenRule(one);
  return rule === null ? [] : `${describe(one)}, but ${rule}.`;
});
for (const problem of new Set([...broken, ...ringsOf(imports)])) {
  console.error(problem);
  process.exitCode = 1;
}
