import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { settingsOfServer } from "../../config/mcp-recipe.js";
import type { AddedServer } from "../../config/mcp-server.js";
import { OrcrError } from "../../contract/errors.js";
import type { Environment } from "../../os/environment.js";
import { readOwnFile, writePrivateFile } from "../../os/files.js";
import type { Home } from "../../os/home.js";
import { parseJson } from "../../os/json.js";
import { type Secret, secretsOf } from "../../os/secrets.js";
import type { TurnRow } from "../../store/turns.js";
import type { Tx } from "../transaction/tx.js";

// Keys often live only in the caller's environment, and a turn may start when the caller is gone. So each live
// agent has a private file with it. Writing and removing it inside a transaction keeps an agent's end from
// deleting the file of its revival.

/** Marks a file that a transaction has set aside. It still counts, since that transaction may never have committed. */
const ASIDE = ".aside";

export interface SavedEnvironment {
  /** The latest caller's own. */
  inherited: Environment;
  /** From `--env`. These outlast a change of caller. */
  explicit: Environment;
}

/** All that is secret about a live agent. */
interface EnvironmentFile extends SavedEnvironment {
  mcpServers?: Record<string, AddedServer>;
  /** The secrets of earlier callers, which a provider that is still running has too. */
  former?: Secret[];
  /** What the store holds redacted, and the provider must get whole. */
  originals?: Record<string, unknown>;
  /** For a fan-out's check. An item may hold more than its prompt shows, so the store never has it. */
  itemVariables?: Environment;
}

export function variablesOf({ inherited, explicit }: SavedEnvironment): Environment {
  return { ...inherited, ...explicit };
}

export function saveEnvironment(tx: Tx, id: string, { inherited, explicit }: SavedEnvironment): void {
  const before = intactEnvironment(tx.home, id);
  const former = before ? [...new Map(secretsInFile(before).map((secret) => [secret.value, secret])).values()] : [];
  replaceFile(tx, id, { ...before, inherited, explicit: { ...before?.explicit, ...explicit }, former });
}

/** Does nothing if there is no file. */
export function amendEnvironment(tx: Tx, id: string, amend: (file: EnvironmentFile) => Partial<EnvironmentFile>): void {
  const before = findEnvironment(tx.home, id);
  if (before) replaceFile(tx, id, { ...before, ...amend(before) });
}

export function secretsInFile(file: EnvironmentFile): Secret[] {
  const settings = Object.values(file.mcpServers ?? {}).flatMap(settingsOfServer);
  return [...secretsOf([...Object.entries(variablesOf(file)), ...settings]), ...(file.former ?? [])];
}

export function loadEnvironment(home: Home, id: string): Environment {
  const saved = intactEnvironment(home, id);
  if (saved) return variablesOf(saved);
  throw new OrcrError("store_unavailable", `The environment file ${home.environmentFile(id)} is gone.`, {
    hint: "Resume the agent with --recover, which writes it anew.",
  });
}

/** Empty if there is no file. */
export function savedVariables(home: Home, id: string): Environment {
  const saved = findEnvironment(home, id);
  return saved ? variablesOf(saved) : {};
}

/** Without them a check might pass that should not, so it fails if they are gone. */
export function itemVariablesOf(home: Home, { agent_id, options }: TurnRow): Environment {
  const variables = options.has_item ? findEnvironment(home, agent_id)?.itemVariables : {};
  if (variables) return variables;
  throw new OrcrError("invalid_state", "The check needs the agent's item, which was deleted when the agent ended.", {
    hint: "Run the fanout again.",
  });
}

/** The names of those that `--env` set. */
export function explicitVariables(home: Home, id: string): string[] {
  return Object.keys(findEnvironment(home, id)?.explicit ?? {});
}

export function forgetEnvironment(tx: Tx, id: string): void {
  const file = tx.home.environmentFile(id);
  if (existsSync(file)) {
    renameSync(file, file + ASIDE);
    tx.undos.push(() => renameSync(file + ASIDE, file));
  }
  tx.discards.push(file + ASIDE);
}

/** The owners of the files that crashed transactions left. Owners that are not nodes have theirs in a `folder`. */
export function strayEnvironments(home: Home, isLive: (id: string) => boolean, folder = ""): string[] {
  const path = home.environmentFile(folder);
  const files = existsSync(path) ? readdirSync(path, { withFileTypes: true }).filter((entry) => entry.isFile()) : [];
  return files.map(({ name }) => name.replace(ASIDE, "")).filter((id) => !isLive(id));
}

/** Null if the file is gone or damaged, so that one owner's file never fails a transaction that serves many. */
export function findEnvironment(home: Home, id: string): EnvironmentFile | null {
  const file = home.environmentFile(id);
  return (parseJson(readOwnFile(file) ?? readOwnFile(file + ASIDE) ?? "") ?? null) as EnvironmentFile | null;
}

/** A call that is refused later in its transaction must leave no keys behind, and take none away. */
function replaceFile({ home, undos }: Tx, id: string, content: EnvironmentFile): void {
  const file = home.environmentFile(id);
  const before = readOwnFile(file);
  writePrivateFile(file, JSON.stringify(content));
  undos.push(() => (before === null ? rmSync(file, { force: true }) : writePrivateFile(file, before)));
}

/** A power cut can leave the file half written. Going on without it would quietly drop what `--env` set. */
function intactEnvironment(home: Home, id: string): EnvironmentFile | null {
  const file = home.environmentFile(id);
  const saved = findEnvironment(home, id);
  if (saved || !existsSync(file)) return saved;
  throw new OrcrError("store_unavailable", `The environment file ${file} is damaged.`, {
    hint: "Delete it if it is still there. Then resume with --recover and any --env, which writes it anew.",
  });
}
