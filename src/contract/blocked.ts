import { z } from "zod/v3";
import { timeSchema } from "./envelope.js";

// Result schemas are wrapped in z.lazy, so that a verb which only returns such a value never builds one.

const questionSchema = z.lazy(() =>
  z.object({
    id: z.string(),
    text: z.string(),
    options: z.array(z.object({ label: z.string(), description: z.string().nullable() })),
    multiple: z.boolean().describe("Whether several options may be chosen."),
  }),
);
export type Question = z.infer<typeof questionSchema>;

export const toolUseSchema = z.lazy(() => z.object({ tool: z.string(), input: z.unknown() }));
export type ToolUse = z.infer<typeof toolUseSchema>;

export const blockedSchema = z.lazy(() =>
  z.object({
    kind: z.enum(["question", "permission", "limit", "login", "unknown"]),
    message: z.string(),
    questions: z.array(questionSchema),
    tool: z.string().nullable().describe("For a permission: the tool that needs approval."),
    input: z.unknown().describe("For a permission: that tool's input. Otherwise null."),
    resets_at: timeSchema.nullable().describe("For a limit: when it lifts, if known."),
  }),
);
export type Blocked = z.infer<typeof blockedSchema>;

export function blockedOn(kind: Blocked["kind"], message: string, more: Partial<Blocked> = {}): Blocked {
  return { kind, message, questions: [], tool: null, input: null, resets_at: null, ...more };
}

export function blockedOnQuestions(questions: Question[]): Blocked {
  return blockedOn("question", questions.map((question) => question.text).join("\n"), { questions });
}
