import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { parse } from "yaml";
import type { World } from "../support/world.js";

interface Step {
  id?: string;
  name?: string;
  if?: string;
  uses?: string;
  run?: string;
  with?: Record<string, unknown>;
  env?: Record<string, string>;
  "working-directory"?: string;
  "continue-on-error"?: boolean;
}

type Values = Record<string, string>;
type Action = (inputs: Values, env: Values) => Promise<number | null> | number;

export interface Job {
  /** A machine that no other job has used. Its cwd is the workspace. */
  runner: World;
  /** The repository that a checkout fetches from. */
  origin: string;
  /** The repository's cache, oldest entry first. */
  cache: Map<string, string>;
  /** What expressions can name, such as `github.run_id`. Any other is an error. */
  context: Values;
  /** The job is cancelled when this settles. */
  cancelled?: Promise<unknown>;
}

export const readWorkflow = (file: string) => parse(readFileSync(file, "utf8"));

/** Runs a job's steps as GitHub's runner does. The scripts are the workflow's own, and the actions are stand-ins. */
export async function runJob(steps: Step[], job: Job) {
  const { runner } = job;
  const temp = runner.mkdir("../temp");
  const context: Values = { ...job.context, "runner.temp": temp };
  const fill = (values: object = {}): Values =>
    Object.fromEntries(
      Object.entries(values).map(([name, value]) => [
        name,
        String(value).replace(
          /\$\{\{ (.*?) }}/g,
          (_, path) => context[path] ?? expect.unreachable(`${path} is unknown`),
        ),
      ]),
    );
  const files = { GITHUB_STEP_SUMMARY: runner.write("../summary", ""), GITHUB_OUTPUT: join(runner.home, "output") };
  const result = { conclusion: "success", code: 0 as number | null, logs: [] as string[] };
  let running: ReturnType<World["run"]> | undefined;
  void job.cancelled?.then(() => {
    result.conclusion = "cancelled";
    running?.child.kill("SIGINT");
  });

  async function bash(script: string, env: Values, cwd?: string) {
    running = runner.run(["bash", "--noprofile", "--norc", "-eo", "pipefail", runner.write("../step.sh", script)], {
      cwd,
      input: "",
      env: { ...files, RUNNER_TEMP: temp, GITHUB_SHA: context["github.sha"], ...env },
    });
    const { code, stdout, stderr } = await running.done;
    result.logs.push(stderr + stdout);
    return code;
  }

  const actions = standIns(job, bash);
  for (const step of steps) {
    const wasCancelled = result.conclusion === "cancelled";
    let outcome = "skipped";
    if (step.if ? holds(step.if, context) : result.conclusion === "success") {
      runner.write(files.GITHUB_OUTPUT, "");
      const env = fill(step.env);
      result.code = await (step.uses
        ? actions[step.uses](fill(step.with), env)
        : bash(fill(step).run, env, step["working-directory"]));
      outcome = result.code === 0 ? "success" : "failure";
      if (!wasCancelled && result.conclusion === "cancelled") outcome = "cancelled";
      for (const [, name, value] of runner.read(files.GITHUB_OUTPUT).matchAll(/^(\w+)=(.*)/gm))
        context[`steps.${step.id}.outputs.${name}`] = value;
    }
    context[`steps.${step.id}.outcome`] = outcome;
    if (outcome === "failure" && !step["continue-on-error"] && !wasCancelled) result.conclusion = "failure";
  }
  return { ...result, summary: runner.read(files.GITHUB_STEP_SUMMARY) };
}

/** Knows only `always()`, followed by any comparisons with a string. */
function holds(condition: string, context: Values) {
  const [first, ...comparisons] = condition.split(" && ");
  expect(first).toBe("always()");
  return comparisons.every((comparison) => {
    const [, path, operator, value] = /^(\S+) ([=!]=) '(\w+)'$/.exec(comparison) ?? [];
    return (context[path] === value) === (operator === "==");
  });
}

/** Each keeps to what that version of the action does with these inputs. */
function standIns({ runner, origin, cache }: Job, bash: (script: string, env: Values) => Promise<number | null>) {
  const actions: Record<string, Action> = {
    "actions/setup-node@v7": () => 0,
    "actions/checkout@v7"(inputs, env) {
      // It refuses a fork's commit without the first, and leaves its token on disk without the second.
      expect(inputs).toMatchObject({ "allow-unsafe-pr-checkout": "true", "persist-credentials": "false" });
      const depth = inputs["fetch-depth"] === "0" ? "" : "--depth 1";
      return bash(
        `git init -q ${inputs.path} && cd ${inputs.path}
        git fetch -q ${depth} file://${origin} '+refs/heads/*:refs/remotes/origin/*' ${inputs.ref}
        git checkout -q --force ${inputs.ref} 2>/dev/null`,
        env,
      );
    },
    "actions/cache/restore@v6"({ path, key, "restore-keys": prefix }) {
      const found = cache.get(key) ?? [...cache].findLast(([name]) => name.startsWith(prefix))?.[1];
      if (found !== undefined) runner.write(path, found);
      return 0;
    },
    "actions/cache/save@v6"({ path, key }) {
      if (!cache.has(key)) cache.set(key, runner.read(path));
      return 0;
    },
  };
  return actions;
}
