import { z } from "zod/v3";
import { lazyObject, timeSchema } from "../../../contract/envelope.js";
import type { Loop, loopResult, loopsResult } from "../../../contract/loop.js";
import { type Log, RUN_STATUSES, type Run, type RunReport, type runsResult } from "../../../contract/run.js";
import type { Tree } from "../../../contract/tree.js";
import { WORK_STATUSES, type WorkItem, type workItemResult, type workItemsResult } from "../../../contract/work.js";
import { briefForm, Cutter, type FullOf, pathFor, pathSchema, type Reader, restSchema, unlessEmpty } from "./form.js";
import {
  briefAgent,
  briefAgentSchema,
  briefFailure,
  briefFailureSchema,
  briefQuestion,
  briefQuestionSchema,
  shortId,
} from "./parts.js";

const runSchema = lazyObject(() => ({
  path: pathSchema,
  status: z.enum(RUN_STATUSES),
  error: briefFailureSchema.optional(),
  rest: restSchema.optional(),
}));

function briefRun(run: Run, reader: Reader, cut: Cutter): z.infer<typeof runSchema> {
  const error = briefFailure(run.error, cut);
  return { path: pathFor(reader, run), status: run.status, error, rest: cut.rest(`orcr workflow inspect ${run.ref}`) };
}

function briefRuns(runs: Run[], reader: Reader): z.infer<typeof runSchema>[] {
  return runs.map((run) => briefRun(run, reader, new Cutter(reader, runs.length)));
}

const loopSchema = lazyObject(() => ({
  name: z.string(),
  status: z.string().describe("active, paused or ended."),
  cron: z.string().optional(),
  next_at: timeSchema.optional(),
  last_run: z.enum(RUN_STATUSES).optional().describe("The status of its newest run."),
}));

function briefLoop({ name, status, cron, next_at, last_run }: Loop): z.infer<typeof loopSchema> {
  return { name, status, cron: cron ?? undefined, next_at: next_at ?? undefined, last_run: last_run?.status };
}

const workItemSchema = lazyObject(() => ({
  id: z.number().int(),
  status: z.enum(WORK_STATUSES),
  title: z.string(),
  note: z.string().optional(),
}));

function briefItem({ id, status, title, note }: WorkItem): z.infer<typeof workItemSchema> {
  return { id, status, title, note: note ?? undefined };
}

/** The brief forms of the results that tell of runs, loops and checklists, by kind. */
export const RUN_FORMS = {
  run: briefForm(
    () => ({
      ...runSchema.schema.shape,
      steps: z
        .array(z.object({ path: pathSchema, status: z.string(), error: briefFailureSchema.optional() }))
        .optional()
        .describe("Those that have not completed."),
      stdout: z.string().nullable().optional().describe("Its end. Null until it has stopped, or if over 1 MB."),
    }),
    ({ run, steps, stdout }: RunReport, reader) => {
      const open = steps.filter(({ status }) => reader.isPerson || status !== "completed");
      const [cut, stepCut] = [new Cutter(reader), new Cutter(reader, open.length)];
      const listed = open.map((step) => ({
        path: pathFor(reader, step),
        status: step.status,
        error: briefFailure(step.error, stepCut),
      }));
      const command = `orcr workflow inspect ${run.ref}`;
      return {
        ...briefRun(run, reader, cut),
        steps: unlessEmpty(listed),
        stdout: stdout === null ? null : cut.end(stdout) || undefined,
        rest: cut.rest(command) ?? stepCut.rest(command),
      };
    },
  ),
  runs: briefForm(
    () => ({ runs: z.array(runSchema) }),
    ({ runs }: FullOf<typeof runsResult>, reader) => ({ runs: briefRuns(runs, reader) }),
  ),
  log: briefForm(
    () => ({
      text: z.string().describe("Its end."),
      truncated: z.literal(true).optional().describe("There is more before it than an envelope holds."),
      rest: restSchema.optional(),
    }),
    ({ runs, text, truncated }: Log, reader) => {
      const cut = new Cutter(reader);
      const [run] = runs;
      const command = runs.length > 1 ? `orcr loop logs ${run?.loop}` : `orcr workflow logs ${run?.ref}`;
      return { text: cut.end(text), truncated: truncated || undefined, rest: cut.rest(command) };
    },
  ),
  loop: briefForm(
    () => loopSchema.schema.shape,
    ({ loop }: FullOf<typeof loopResult>) => briefLoop(loop),
  ),
  loops: briefForm(
    () => ({ loops: z.array(loopSchema) }),
    ({ loops }: FullOf<typeof loopsResult>) => ({ loops: loops.map(briefLoop) }),
  ),
  tree: briefForm(
    () => ({
      agents: z.array(
        briefAgentSchema.schema.extend({ question: briefQuestionSchema.optional(), rest: restSchema.optional() }),
      ),
      runs: z.array(runSchema).optional(),
      loops: z.array(loopSchema).optional(),
    }),
    ({ agents, runs, loops, needs_input }: Tree, reader) => {
      const asks = new Map(needs_input.map(({ id, blocked }) => [id, blocked]));
      return {
        agents: agents.map((agent) => {
          const cut = new Cutter(reader, asks.size);
          const question = briefQuestion(asks.get(agent.id), cut);
          return { ...briefAgent(agent, reader), question, rest: cut.rest(`orcr agent wait ${shortId(agent)}`) };
        }),
        runs: unlessEmpty(briefRuns(runs, reader)),
        loops: unlessEmpty(loops.map(briefLoop)),
      };
    },
  ),
  work_item: briefForm(
    () => workItemSchema.schema.shape,
    ({ item }: FullOf<typeof workItemResult>) => briefItem(item),
  ),
  work_items: briefForm(
    () => ({ items: z.array(workItemSchema) }),
    ({ items }: FullOf<typeof workItemsResult>) => ({ items: items.map(briefItem) }),
  ),
};
