import { z } from "zod/v3";
import { ERRORS, type ErrorCode, type Failure } from "./errors.js";

export const VERSION = 1;

export interface Envelope<Result = unknown> {
  v: typeof VERSION;
  kind: string;
  ok: boolean;
  result: Result | null;
  error: Failure | null;
  warnings: string[];
}

/** A `kind` of envelope and the shape of its `result`. */
export interface ResultKind<Result = unknown> {
  kind: string;
  schema: z.ZodType<Result>;
}

/** What a verb returns, to be put in its envelope. */
export interface Report<Result> {
  result: Result;
  /** A failure that still has a result. */
  error?: Failure | null;
  /** If it is not the verb's usual kind. */
  kind?: string;
}

export type ReportOf<Kind extends ResultKind> = Promise<Report<z.output<Kind["schema"]>>>;

/** An object schema that is built at its first use, so that a verb which only returns such a value never builds it. */
export function lazyObject<Shape extends z.ZodRawShape>(shape: () => Shape): z.ZodLazy<z.ZodObject<Shape, "strip">> {
  return z.lazy(() => z.object(shape()));
}

export function resultKind<Shape extends z.ZodRawShape>(
  kind: string,
  shape: () => Shape,
): ResultKind<z.output<z.ZodObject<Shape>>> {
  return { kind, schema: lazyObject(shape) };
}

export function envelope(kind: string, result: unknown, error: Failure | null, warnings: string[]): Envelope {
  return { v: VERSION, kind, ok: error === null, result, error, warnings };
}

export function errorEnvelope(error: Failure, warnings: string[] = []): Envelope {
  return envelope("error", null, error, warnings);
}

export const errorCodeSchema = z.lazy(() => z.enum(Object.keys(ERRORS) as [ErrorCode]));

export const failureSchema: z.ZodType<Failure> = lazyObject(() => ({
  code: errorCodeSchema,
  message: z.string(),
  hint: z.string().nullable().describe("A command or step that mends it."),
  retryable: z.boolean().describe("Whether the same call may succeed later."),
  details: z.record(z.unknown()),
}));

export const timeSchema = z.lazy(() => z.string().datetime());
