import { z } from "zod/v3";
import { contentSchema, replySchema, type Task, tokensSchema } from "../protocol/content.js";
import { rateLimitSchema } from "../protocol/quota.js";

// What orcr reads of the TUI's hooks and transcript.

const taskSchema = z.object({
  id: z.string().default(""),
  type: z.string(),
  description: z.string().default(""),
  command: z.string().optional(),
  ambient: z.boolean().optional(),
});

const openTasks = (tasks: z.infer<typeof taskSchema>[]): Task[] =>
  tasks.flatMap((task) =>
    task.ambient ? [] : { id: task.id, kind: task.type, label: task.command ?? task.description },
  );

export const hookSchema = z.discriminatedUnion("hook_event_name", [
  z.object({ hook_event_name: z.literal("UserPromptSubmit"), session_id: z.string(), transcript_path: z.string() }),
  z.object({
    hook_event_name: z.literal("PermissionRequest"),
    tool_name: z.string(),
    tool_input: z.record(z.unknown()),
  }),
  z.object({
    hook_event_name: z.literal("Stop"),
    last_assistant_message: z.string().default(""),
    background_tasks: z.array(taskSchema).default([]).transform(openTasks),
  }),
  z.object({
    hook_event_name: z.literal("StopFailure"),
    error: z.string(),
    last_assistant_message: z.string().default(""),
  }),
]);

/** Takes the place of a prompt that one of the user's own hooks has refused. */
export const refusalSchema = z.object({ promptSubmitEnding: z.object({}), content: z.string(), timestamp: z.string() });

export const entrySchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("assistant"),
    timestamp: z.string(),
    message: replySchema,
    requestedModel: z.string().optional(),
    /** Set on the message in which Claude reports a request that it has given up. */
    error: z.string().optional(),
    apiError: z.string().optional().catch(undefined),
    apiErrorStatus: z.number().nullish(),
    quotaLimits: rateLimitSchema.optional().catch(undefined),
  }),
  z.object({
    type: z.literal("user"),
    timestamp: z.string(),
    message: z.object({ content: contentSchema }),
    /** Set on a prompt, and `queued` if it has waited for an earlier one. */
    promptSource: z.string().optional(),
    /** Set on what Claude itself tells the model. */
    isMeta: z.boolean().optional(),
    /** Set on the result of a call. */
    permissionDecision: z.object({ decision: z.string(), reasonCode: z.string().optional() }).optional(),
  }),
  z.object({ type: z.literal("queue-operation"), operation: z.string() }),
  z.object({
    type: z.literal("system"),
    subtype: z.string(),
    originalModel: z.string().optional(),
    fallbackModel: z.string().optional(),
  }),
  z.object({
    type: z.literal("attachment"),
    timestamp: z.string(),
    attachment: z.discriminatedUnion("type", [
      z.object({ type: z.literal("hook_stopped_continuation"), hookEvent: z.string(), message: z.string() }),
      // A request outside the conversation, such as a compaction: one record when it is sent, and one for its reply.
      z.object({
        type: z.literal("model_call"),
        source: z.string().optional(),
        sent: z.object({ model: z.string() }).optional(),
        came: z.object({ usage: tokensSchema }).optional(),
      }),
    ]),
  }),
]);
export type Entry = z.infer<typeof entrySchema>;
