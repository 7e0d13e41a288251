import { type AddedServer, settingsOfServer } from "../../config/mcp-server.js";
import { OrcrError } from "../../contract/errors.js";
import type { Environment } from "../../os/environment.js";
import { parseJson } from "../../os/json/json.js";
import { type Secret, secretsOf } from "../../os/secrets/secrets.js";
import type { StoreReader } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import type { Tx } from "../transaction/tx.js";

// API keys often exist only in the caller's environment, and a turn may start after the caller has gone. So each live
// agent, run and loop has a file in the vault with the environment that it was given.

export interface SavedEnvironment {
  /** The latest caller's own. */
  inherited: Environment;
  /** From `--env`. These outlast a change of caller. */
  explicit: Environment;
  /** For hooks: a few of the root caller's. They pass to descendants unchanged, whatever `--env` gives any of them. */
  account?: Environment;
}

/** All that is secret about a live agent. */
interface EnvironmentFile extends SavedEnvironment {
  mcpServers?: Record<string, AddedServer>;
  /** The secrets of earlier callers, which a provider that is still running has too. */
  former?: Secret[];
  /** Texts that the store holds redacted, and that the provider must get whole. */
  originals?: Record<string, unknown>;
  /** For a fan-out's check. An item may hold more than its prompt shows, so SQLite never has it. */
  itemVariables?: Environment;
}

export function variablesOf({ inherited, explicit }: SavedEnvironment): Environment {
  return { ...inherited, ...explicit };
}

export function saveEnvironment({ store }: Tx, id: string, { inherited, explicit, account }: SavedEnvironment): void {
  const before = intactEnvironment(store, id);
  const former = before ? [...new Map(secretsInFile(before).map((secret) => [secret.value, secret])).values()] : [];
  store.vault.write(
    id,
    JSON.stringify({ ...before, inherited, explicit: { ...before?.explicit, ...explicit }, account, former }),
  );
}

/** Does nothing if there is no file. */
export function amendEnvironment(
  { store }: Tx,
  id: string,
  amend: (file: EnvironmentFile) => Partial<EnvironmentFile>,
): void {
  const before = findEnvironment(store, id);
  if (before) store.vault.write(id, JSON.stringify({ ...before, ...amend(before) }));
}

export function secretsInFile(file: EnvironmentFile): Secret[] {
  const settings = Object.values(file.mcpServers ?? {}).flatMap(settingsOfServer);
  return [...secretsOf([...Object.entries(variablesOf(file)), ...settings]), ...(file.former ?? [])];
}

export function loadEnvironment(store: StoreReader, id: string): Environment {
  const saved = intactEnvironment(store, id);
  if (saved) return variablesOf(saved);
  throw new OrcrError("store_unavailable", `The environment file ${store.vault.pathOf(id)} is gone.`, {
    hint: "Resume the agent with --recover, which writes it anew.",
  });
}

/** Empty if there is no file. */
export function savedVariables(store: StoreReader, id: string): Environment {
  const saved = findEnvironment(store, id);
  return saved ? variablesOf(saved) : {};
}

/** Throws if they are gone, since without them a check might pass that should not. */
export function itemVariablesOf(store: StoreReader, { agent_id, options }: TurnRow): Environment {
  const variables = options.has_item ? findEnvironment(store, agent_id)?.itemVariables : {};
  if (variables) return variables;
  throw new OrcrError("invalid_state", "The check needs the agent's item, which was deleted when the agent ended.", {
    hint: "Run the fanout again.",
  });
}

/** The variables that `--env` set. */
export function explicitVariables(store: StoreReader, id: string): Environment {
  return findEnvironment(store, id)?.explicit ?? {};
}

/** Null if the file is gone or damaged, so that one agent's file never fails a transaction that serves many. */
export function findEnvironment({ vault }: StoreReader, id: string): EnvironmentFile | null {
  return (parseJson(vault.read(id) ?? "") ?? null) as EnvironmentFile | null;
}

/** A power cut can leave the file half written. Going on without it would quietly drop what `--env` set. */
function intactEnvironment({ vault }: StoreReader, id: string): EnvironmentFile | null {
  const saved = parseJson(vault.read(id) ?? "null") as EnvironmentFile | null | undefined;
  if (saved !== undefined) return saved;
  throw new OrcrError("store_unavailable", `The environment file ${vault.pathOf(id)} is damaged.`, {
    hint: "Delete it if it is still there. Then resume with --recover and any --env, which writes it anew.",
  });
}
