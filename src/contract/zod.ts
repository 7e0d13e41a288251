import { z } from "zod/v3";
import { clip } from "./clip.js";

/** What a zod issue expected, in words that fit after the name of the flag or key. */
export function describeIssue(issue: z.ZodIssue): string {
  if (issue.code === "invalid_enum_value") {
    return `expected one of ${issue.options.join(", ")}, got "${clip(String(issue.received), 80)}"`;
  }
  if (issue.code === "invalid_type") return `expected ${issue.expected}, got ${issue.received}`;
  if (issue.code === "invalid_union") {
    const firsts = issue.unionErrors.flatMap((error) => error.issues.slice(0, 1));
    const closer = firsts.find((first) => first.code !== "invalid_type");
    if (closer) return describeIssue(closer);
    return `expected ${firsts.map((first) => (first as z.ZodInvalidTypeIssue).expected).join(" or ")}`;
  }
  return issue.message.replace(/^\w/, (first) => first.toLowerCase());
}

/** A schema without the wrappers that make it optional or refine it. */
export function unwrap(schema: z.ZodTypeAny): z.ZodTypeAny {
  if (schema instanceof z.ZodOptional) return unwrap(schema.unwrap());
  return schema instanceof z.ZodEffects ? unwrap(schema.innerType()) : schema;
}

/** Text that may go into argv or a path, where a NUL can't. */
export const word = z
  .string()
  .max(100_000)
  .regex(/^[^\0]*$/, "expected no NUL character");
