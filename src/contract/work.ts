import { z } from "zod/v3";
import { lazyObject, resultKind, timeSchema } from "./envelope.js";
import { TURN_STATUSES } from "./vocabulary.js";

export const WORK_STATUSES = ["pending", "in_progress", "completed", "blocked"] as const;
export type WorkStatus = (typeof WORK_STATUSES)[number];

const workItemSchema = lazyObject(() => ({
  id: z.number().int().describe("Means this item from any scope."),
  scope: z.string().describe('Whose checklist it is on; "" is the root.'),
  title: z.string(),
  status: z.enum(WORK_STATUSES),
  note: z.string().nullable(),
  turns: z
    .array(
      z.object({
        agent_id: z.string().uuid(),
        path: z.string(),
        turn_number: z.number().int(),
        status: z.enum(TURN_STATUSES),
      }),
    )
    .describe("The turns that its status follows, from --work-item."),
  created_at: timeSchema,
}));
export type WorkItem = z.infer<typeof workItemSchema>;

export const workProgressSchema = z.lazy(() => {
  const count = z.number().int();
  return z.object({ total: count, pending: count, in_progress: count, completed: count, blocked: count });
});
export type WorkProgress = z.infer<typeof workProgressSchema>;

export const workItemResult = resultKind("work_item", () => ({ item: workItemSchema }));

export const workItemsResult = resultKind("work_items", () => ({
  items: z.array(workItemSchema),
  progress: workProgressSchema.describe("Of these items."),
}));
