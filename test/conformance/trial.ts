import type { Manifest } from "../../src/contract/manifest.js";
import type { Capability, HostName, Permissions } from "../../src/contract/vocabulary.js";
import { createWorld, type World, type WorldOptions } from "../support/world.js";
import type { Subject } from "./subjects.js";

export interface Host {
  name: HostName;
  /** A world with these options in which the host is installed and ready. */
  createWorld(options: WorldOptions): Promise<World>;
}

export const HEADLESS: Host = { name: "headless", createWorld };

export type Claim = Capability | Permissions;

/** One provider on one host. */
export interface Trial {
  subject: Subject;
  host: HostName;
  manifest: Manifest;
  claims(claim: Claim): boolean;
  /** A world whose default provider and host are these. */
  setUp(options?: WorldOptions): Promise<World>;
}

export interface Check {
  name: string;
  /** It runs only where the manifest claims all of these. */
  needs?: Claim[];
  /** It also tests each of these that the manifest claims. */
  covers?: Claim[];
  /** Whether it needs the scripted model's wits, which the mock lacks. */
  scriptedModel?: boolean;
  /** Whether it has the model server play a list of replies, which only a real CLI hears. */
  playlist?: boolean;
  /** Whether the model stops short after some text. */
  cutsReply?: boolean;
  /** Whether the model's first call is to an MCP server that is slow to start, as one behind the relay is. */
  slowMcp?: boolean;
  run(trial: Trial): Promise<void>;
}

/** The options of a machine on which the subject is installed, and is the default. */
export function machineFor(subject: Subject, { programs = [], config, ...rest }: WorldOptions = {}): WorldOptions {
  const { provider } = subject;
  const mode = subject.noSandbox ? { permissions: "bypass" } : {};
  return {
    programs: [...subject.programs, ...programs],
    config: { default_provider: provider, providers: { [provider]: subject.config ?? {} }, ...mode, ...config },
    ...rest,
  };
}

/** All that the scripted model was sent in its latest request. */
export function lastRequest(world: World) {
  const { url, body } = world.model.requests.at(-1);
  return url + JSON.stringify(body);
}

/** The data of an agent's events of one type. */
export async function eventsOf(world: World, target: string, type: string) {
  const { events } = await world.ok("agent inspect", target);
  return events.filter((event) => event.type === type).map((event) => event.data);
}
