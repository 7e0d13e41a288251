import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { exitCodeOf } from "../../src/contract/errors.js";
import { createMachine, type Machine, type MachineOptions, type SpawnOptions } from "./machine.js";
import { assertPublished } from "./published.js";
import { emptyStore, hasAllEnded, withStore } from "./store.js";

/** The first string is split at spaces. Later ones are arguments as they are. Options may come last. */
export type Command = [words: string, ...rest: (string | SpawnOptions)[]];

export interface WorldOptions extends MachineOptions {
  /** Leaves ORCR_HOME for orcr to make. */
  newHome?: boolean;
  /** Leaves Codex's animations on, as users have them. They take a fifth of the CPU of a turn in its TUI. */
  animated?: boolean;
}

/**
 * For a test whose tool backgrounds a program and doesn't wait for it to start. Until then it is a shell, which macOS
 * would hide.
 */
export const linuxTest = test.runIf(inject("system") === "linux");

/** For a poll that runs a verb each time, and so competes for the CPU with what it waits for. */
export const BY_VERB = { interval: 250 };

export type World = Awaited<ReturnType<typeof createWorld>>;
export type Outcome = ReturnType<typeof readOutcome>;

/**
 * A machine for one test, and the built CLI on it. Every envelope is held against the published schema and its exit
 * code. After the test all agents are killed, and a process that is left fails it.
 */
export async function createWorld({ newHome = false, animated = false, ...options }: WorldOptions = {}) {
  const machine = await createMachine(inject("stage"), options);
  if (!newHome) prepareHome(machine);
  if (!animated) stopAnimations(machine);
  const cleanUps: (() => unknown)[] = [];
  const callers: ReturnType<typeof machine.run>[] = [];

  function start(...[words, ...rest]: Command) {
    const args = [...words.split(" ").filter(Boolean), ...rest.filter((one) => typeof one === "string")];
    const running = machine.run(
      ["orcr", ...args],
      rest.find((one) => typeof one === "object"),
    );
    callers.push(running);
    return {
      ...running,
      /** What it has streamed so far. */
      lines: () => parseLines(running.output.stdout),
      outcome: async () => readOutcome(await running.done),
    };
  }

  const orcr = (...command: Command) => start(...command).outcome();

  /** The result of a verb that must succeed. */
  async function ok(...command: Command) {
    const { error, result } = await orcr(...command);
    expect(error).toBeNull();
    return result;
  }

  /** The outcome of a verb that must fail with this code. */
  async function fails(code: string, ...command: Command) {
    const outcome = await orcr(...command);
    expect(outcome.error ?? outcome.result).toMatchObject({ code });
    return outcome;
  }

  const agent = async (target: string) => (await ok("agent inspect", target)).agent;

  onTestFinished(async () => {
    try {
      for (const { child } of callers) child.kill("SIGKILL");
      for (const cleanUp of cleanUps.toReversed()) await cleanUp();
      await killAgents(machine);
      await expect.poll(machine.processes, { timeout: 30_000, message: "processes left behind" }).toEqual([]);
    } finally {
      machine.destroy();
    }
  });

  return {
    ...machine,
    start,
    orcr,
    ok,
    fails,
    agent,
    /** Waits until the agent has these fields, such as `{ status: "working" }`. */
    untilAgent: (target: string, fields: object) =>
      expect.poll(async () => (await orcr("agent inspect", target)).result?.agent, BY_VERB).toMatchObject(fields),
    /** Options that make a verb's caller that agent. */
    as: async (target: string): Promise<SpawnOptions> => ({ env: { ORCR_ID: (await agent(target)).id } }),
    /** A prompt that holds its turn in a tool call, with no clock involved, until `open` is called. */
    gate(name = "gate") {
      const [reached, opened] = [`${machine.cwd}/${name}.reached`, `${machine.cwd}/${name}.open`];
      return {
        prompt: `@sh ${holding(reached, opened)}`,
        reached: () =>
          expect
            .poll(() => machine.exists(reached) && !isStartingOn(machine, reached), { message: `reaching ${name}` })
            .toBe(true),
        open: () => machine.write(opened, ""),
      };
    },
    /** Runs before the check for leftover processes. */
    onCleanUp: (cleanUp: () => unknown) => cleanUps.push(cleanUp),
  };
}

/** A command that makes one file, and waits for another. */
export function holding(reached: string, opened: string) {
  const command = `touch ${reached}; until [ -e ${opened} ]; do sleep 0.05; done`;
  // On macOS nothing leads to a shell that has been orphaned in its first second, unless a child shows its variables.
  return inject("system") === "macos"
    ? `sleep 3600 >/dev/null 2>&1 & ${command}; { kill $!; wait $!; } 2>/dev/null || :`
    : command;
}

/** Checks all that a verb printed, and gives its envelope's fields beside the rest. */
export function readOutcome(exit: { stdout: string; stderr: string; code: number | null }) {
  const lines = parseLines(exit.stdout);
  const envelope = lines.pop();
  expect(envelope, `no envelope; stderr: ${exit.stderr}`).toBeDefined();
  assertPublished("envelope", envelope);
  for (const line of lines) assertPublished(line.kind, line);
  expect(exit.code).toBe(exitCodeOf(envelope.error));
  const { kind, ok, result, error, warnings } = envelope;
  return { ...exit, lines, envelope, kind, ok, result, error, warnings };
}

/** A provider can be in a tool call before its runner has recorded that it took the prompt. */
function isStartingOn(machine: Machine, text: string) {
  const sql = "SELECT 1 FROM agents JOIN inputs ON agent_id = agents.id WHERE status = 'starting' AND instr(text, ?)";
  return (
    machine.exists(join(machine.orcrHome, "orcr.db")) && withStore(machine, (store) => store.prepare(sql).get(text))
  );
}

/** Without V8's code cache and a migrated store, the first verb in a home costs twice the CPU of any later one. */
function prepareHome({ stage, orcrHome, mkdir, write }: Machine) {
  const shared = join(stage, "code-cache");
  mkdirSync(shared, { recursive: true });
  chmodSync(shared, 0o777);
  symlinkSync(shared, join(mkdir(join(orcrHome, "cache")), "code"));
  write(join(orcrHome, "orcr.db"), emptyStore(), 0o600);
  chmodSync(orcrHome, 0o700);
}

/** Most tests end while a runner is still clearing up after an agent that has ended, which needs no kill. */
async function killAgents(machine: Machine) {
  if (machine.processes().length === 0) return;
  const hasRunner = () => machine.processes().some(({ role }) => role?.startsWith("runner"));
  if (hasAllEnded(machine)) await vi.waitUntil(() => !hasRunner(), { timeout: 3000, interval: 100 }).catch(() => {});
  if (machine.processes().length > 0) await machine.run(["orcr", "agent", "kill", "/**"]).done;
}

function stopAnimations({ exists, read, write }: Machine) {
  const config = "../.codex/config.toml";
  if (exists(config)) write(config, `tui.animations = false\n${read(config)}`);
}

function parseLines(stdout: string) {
  return stdout
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}
