import { type Envelope, errorEnvelope } from "../../contract/envelope.js";
import { exitCodeOf, type Failure, toFailure } from "../../contract/errors.js";

/** A failed envelope, thrown. Users know it as `OrcrError`, whose fields api.ts declares. */
export class SdkError extends Error {
  constructor(error: Failure, { kind, result, warnings }: Envelope, options?: ErrorOptions) {
    const { message, ...fields } = error;
    super(message, options);
    Object.assign(this, fields, { exitCode: exitCodeOf(error), kind, result, warnings });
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
