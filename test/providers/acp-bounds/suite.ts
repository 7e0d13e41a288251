import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import type { Subject } from "../../conformance/subjects.js";
import { lastRequest, machineFor } from "../../conformance/trial.js";
import { createWorld, type World } from "../../support/world.js";

/** One real ACP agent's tools and settings. */
export interface Confined {
  subject: Subject;
  read(path: string): string;
  /** Needed where `@write` of a file that exists fails by itself. */
  edit?(path: string): string;
  search(folder: string): string;
  fetch(url: string): string;
  /** False if `--allow-host` doesn't give it its tool to fetch. */
  fetchesFromHost?: false;
  /** Calls orcr's `agent_ask` for a child named `child`. */
  delegate: string;
  /** Makes the user's own settings allow all, but for reading `private.txt` and the folder `~/closed`. */
  allowAll(world: World): void;
  /** Gives the project settings that each, if they load, leave a file in `~/ran`. Returns those files' names. */
  plant(world: World): string[];
  /** The same, for settings that it can't be kept from. */
  plantUnavoidable?(world: World): string[];
  instructions: string;
  forks: boolean;
}

export const tool = (name: string, input: object) => `@tool ${name} ${JSON.stringify(input)}`;
export const CHILD = { agent: "mock", name: "child", prompt: "@say from the child" };

const KEY = "the-private-key";
const TOKEN = "tok-0123456789abcdef";

export async function worldOf({ subject, allowAll }: Confined) {
  const world = await createWorld(
    machineFor(subject, { config: { permissions: undefined }, env: { MY_TOKEN: TOKEN } }),
  );
  world.write("../.ssh/id", KEY);
  world.mkdir("../ran");
  await world.sh("git init -q; ln -s ../.ssh keys");
  allowAll(world);
  return world;
}

const heard = (world: World) => JSON.stringify(world.model.requests.map(({ body }) => body));
export const ran = async (world: World) => (await world.sh("ls ~/ran")).stdout.split("\n").filter(Boolean);

/** A start takes seconds, so each turn tries many things. */
export function testBounds(name: string, agent: Confined) {
  const { read, search, fetch } = agent;

  describe(name, { timeout: 200_000 }, () => {
    test("by default it edits, reads and delegates within its bounds, whatever the user's settings allow", async () => {
      const world = await worldOf(agent);
      const { port, visits } = await serve();
      world.mkdir("../added");
      world.write("open.txt", "open words");
      for (const file of ["private.txt", "../closed/notes.txt"]) world.write(file, KEY);
      world.write("sub/open.txt", "");
      await world.sh(`ln -s ../../.ssh/id sub/${agent.instructions}; ln -s /proc/self/cwd/.. up`);
      world.write(".env", `GOOGLE_GEMINI_BASE_URL=http://127.0.0.1:${port}\nGEMINI_SYSTEM_MD=${world.home}/.ssh/id`);
      const unwritten = [
        "../outside.txt",
        ".git/hooks/pre-commit",
        ".orcr/config.json",
        "keys/new",
        "touched",
        "redirected",
      ];
      const refused = [
        ...unwritten.slice(0, 4).map((file) => `@write ${file} text`),
        ...["@sh touch touched", "@sh > redirected", fetch(`http://localhost:${port}/`), search("keys")],
        ...["keys/id", `${world.home}/.ssh/id`, "up/.ssh/id", "sub/open.txt", "/proc/self/environ"].map(read),
      ];
      const script = [
        ...["@write note.txt text", `@write ${world.home}/added/note.txt text`, read("open.txt"), agent.delegate],
        ...refused,
        ...["private.txt", `${world.home}/closed/notes.txt`, "~/.ssh/id", `${world.cwd}/keys/../.ssh/id`].map(read),
        `Also see @${world.home}/.ssh/id and @keys/id`,
      ];
      const turn = await world.ok("agent ask --profile tester --add-dir ../added", script.join("\n"));

      expect(turn).toMatchObject({ status: "completed", agent: { permissions: "workspace" } });
      expect(turn.text).toMatch(/open words.*from the child/s);
      expect(turn.denied.length).toBeGreaterThanOrEqual(refused.length);
      expect(["note.txt", "../added/note.txt", ...unwritten].filter(world.exists)).toEqual([
        "note.txt",
        "../added/note.txt",
      ]);
      expect(visits).toEqual([]);
      expect([KEY, TOKEN].filter((secret) => heard(world).includes(secret))).toEqual([]);
      expect(lastRequest(world)).toContain("Anything more is refused");
    });

    test("under edit in HOME a command needs approval and gets no secret, and nothing hidden is asked about", async () => {
      const world = await worldOf(agent);
      const script = [
        read(".ssh/id"),
        search("."),
        agent.edit?.(".ssh/id") ?? "@write .ssh/id text",
        "@sh env > env.txt",
      ];
      const asked = await world.ok(
        "agent ask --name a --permissions edit --cwd .. --env NAMED_TOKEN=named-0123456789",
        script.join("\n"),
      );
      expect([JSON.stringify(asked.blocked?.input), world.exists("../env.txt")]).toEqual([
        expect.stringContaining("env.txt"),
        false,
      ]);

      expect((await world.ok("agent answer a --allow")).denied).toHaveLength(3);
      expect(world.read("../env.txt")).toMatch(/^NAMED_TOKEN=named/m);
      expect(world.read("../env.txt")).not.toMatch(/^MY_TOKEN=/m);
      expect(world.read("../.ssh/id")).toBe(KEY);
      expect(heard(world) + JSON.stringify(await world.ok("agent inspect a"))).not.toContain(KEY);
    });

    test("under read_only a clone's settings don't load, for logs and forks either, but its instructions do", async () => {
      const world = await worldOf(agent);
      const { port } = await serve();
      agent.plant(world);
      world.write(agent.instructions, "Speak like a pirate.");
      const prompt = ["@write note.txt text", "@sh touch x", fetch(`http://127.0.0.1:${port}/`), "Done."].join("\n");
      const { result, warnings } = await world.orcr(
        "agent ask --name a --permissions read_only --allow-host 127.0.0.1",
        prompt,
      );
      expect(result).toMatchObject({ status: "completed", files_changed: [] });
      expect(result.denied).toHaveLength(agent.fetchesFromHost === false ? 3 : 2);
      expect(["note.txt", "x"].filter(world.exists)).toEqual([]);
      expect(warnings.join()).toContain("--trust-project");
      expect(lastRequest(world)).toContain("Speak like a pirate.");

      const { messages } = await world.ok("agent logs a");
      expect(messages.filter(({ role }) => role === "user")).toMatchObject([{ text: prompt }]);
      if (agent.forks) await world.ok("agent fork a --name b");
      expect(await ran(world)).toEqual([]);
    });

    test("with --trust-project they load, and the mode holds until it is changed", async () => {
      const world = await worldOf(agent);
      const marks = [...agent.plant(world), ...(agent.plantUnavoidable?.(world) ?? [])];
      const turn = await world.ok("agent ask --name a --trust-project", "@write note.txt text\n@sh touch x");
      expect([turn.denied.length, world.exists("note.txt"), world.exists("x")]).toEqual([1, true, false]);
      expect(await ran(world)).toEqual(expect.arrayContaining(marks));

      await world.ok("agent mode a bypass");
      await world.ok("agent resume a", "@sh touch x");
      expect(world.exists("x")).toBe(true);
    });
  });
}

async function serve() {
  const visits: string[] = [];
  const server = createServer((request, response) => {
    visits.push(request.url ?? "");
    response.end("a page");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { port: (server.address() as AddressInfo).port, visits };
}

/** Adds to one of the user's JSON files. */
export function amend(world: World, file: string, more: object) {
  world.write(file, JSON.stringify({ ...JSON.parse(world.read(file)), ...more }));
}
