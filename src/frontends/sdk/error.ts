import { type Envelope, errorEnvelope } from "../../contract/envelope.js";
import { type ErrorCode, exitCodeOf, type Failure, toFailure } from "../../contract/errors.js";

/** A failed envelope, thrown. Users know it as `OrcrError`. */
export class SdkError extends Error implements Failure {
  readonly code: ErrorCode;
  readonly hint: string | null;
  readonly retryable: boolean;
  readonly details: Record<string, unknown>;
  readonly exitCode: number;
  readonly kind: string;
  readonly result: unknown;
  readonly warnings: string[];

  constructor(error: Failure, { kind, result, warnings }: Envelope, options?: ErrorOptions) {
    super(error.message, options);
    this.code = error.code;
    this.hint = error.hint;
    this.retryable = error.retryable;
    this.details = error.details;
    this.exitCode = exitCodeOf(error);
    this.kind = kind;
    this.result = result;
    this.warnings = warnings;
    // An uncaught error is printed with its fields, and a whole turn would bury the message and the hint.
    Object.defineProperty(this, "result", { enumerable: false });
  }

  /** For what goes wrong outside a verb, and so has no envelope. */
  static from(thrown: unknown, options?: ErrorOptions): SdkError {
    const error = toFailure(thrown);
    return new SdkError(error, errorEnvelope(error), options);
  }
}

for (const named of [SdkError, SdkError.prototype])
  Object.defineProperty(named, "name", { value: "OrcrError", writable: true, configurable: true });
