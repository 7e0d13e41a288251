import { existsSync } from "node:fs";
import { OrcrError } from "../contract/errors.js";
import type { Setting } from "../contract/setting.js";
import type { Environment } from "../os/environment.js";
import { Home } from "../os/home.js";
import { isObject } from "../os/json/json.js";
import { BUILT_IN_PROFILES, DEFAULT_CONFIG } from "./defaults.js";
import { findInProject, isTrusted } from "./load.js";
import { type ConfigLayer, checkConfig, type Problem, parseConfig, readConfigText, unknownKey } from "./parse.js";
import { maskSecrets } from "./provider-variables.js";
import { type ConfigFile, configSchema, schemaAt, splitKey, valueAt } from "./schema.js";

/** One source of settings, with its values as they are written. */
interface Layer extends Pick<Setting, "source" | "file"> {
  values: unknown;
}

const DEFAULTS: Layer = { source: "default", file: null, values: { ...DEFAULT_CONFIG, profiles: BUILT_IN_PROFILES } };

/** The layers that apply in `cwd`. Each overrides the ones before it. */
export async function loadLayers(env: Environment, cwd: string, { onlyProject = false } = {}): Promise<Layer[]> {
  const home = new Home(env);
  const project = await readLayer("project", findInProject("config.json", cwd, home));
  if (onlyProject) return project;
  const own = [DEFAULTS, ...(await readLayer("user", home.config))];
  const merged = merge(own) as ConfigFile;
  return [...own, ...project.map((layer) => (isTrusted(merged, cwd, env) ? layer : withoutProfilesOf(merged, layer)))];
}

/** A group of keys, such as `profiles`, reports the last layer that adds to it as its source. */
export function getSetting(layers: Layer[], key: string): Setting {
  const path = splitKey(key);
  requireKnown(path);
  const setters = layers.filter(({ values }) => valueAt(values, path) !== undefined);
  const value = valueAt(merge(layers), path);
  const { source = null, file = null } = (value === undefined ? undefined : setters.at(-1)) ?? {};
  return { key, value: value ?? null, source, file };
}

export function listSettings(layers: Layer[]): Setting[] {
  const leaves = (value: unknown, path: string[]): string[][] =>
    isObject(value) ? Object.entries(value).flatMap(([key, inner]) => leaves(inner, [...path, key])) : [path];
  const merged = merge(layers);
  return leaves(merged, []).map((path) => {
    const { source, file } = layers.findLast(({ values }) => valueAt(values, path) !== undefined) as Layer;
    return { key: path.join("."), value: valueAt(merged, path), source, file };
  });
}

export function requireKnown(path: string[]): void {
  const at = path.findIndex((_, index) => !schemaAt(configSchema, path.slice(0, index + 1)));
  if (at !== -1) throw refusal(unknownKey(path.slice(0, at), path[at] as string, "user"));
}

export function refusal({ key, what, hint }: Problem): OrcrError {
  return new OrcrError("invalid_input", `${key}: ${what}.`, { hint, details: { key } });
}

async function readLayer(source: ConfigLayer, file: string | null): Promise<Layer[]> {
  if (file === null || !existsSync(file)) return [];
  const values = parseConfig(await readConfigText(file), file);
  checkConfig(values, file, source);
  return [{ source, file, values: maskSecrets(values as ConfigFile) }];
}

/** An untrusted project may add profiles, but replaces none. */
function withoutProfilesOf({ profiles: taken = {} }: ConfigFile, layer: Layer): Layer {
  const { profiles = {}, ...rest } = layer.values as ConfigFile;
  const added = Object.entries(profiles).filter(([name]) => !Object.hasOwn(taken, name));
  return { ...layer, values: { ...rest, ...(added.length > 0 && { profiles: Object.fromEntries(added) }) } };
}

/** A later layer replaces a top-level key whole, except that `profiles` is merged by name. */
function merge(layers: Layer[]): object {
  const all = (path: string[]): object => Object.assign({}, ...layers.map(({ values }) => valueAt(values, path)));
  return { ...all([]), profiles: all(["profiles"]) };
}
