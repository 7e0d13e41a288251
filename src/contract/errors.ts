/** Every error code. Within envelope version 1 this table only grows. */
export const ERRORS = {
  internal: { exit: 1, meaning: "A bug in orcr." },
  usage: { exit: 2, meaning: "Unknown verb or flag, or a missing or contradictory argument." },
  invalid_input: { exit: 2, meaning: "An argument or a file has a value that orcr can't use." },
  config_invalid: { exit: 2, meaning: "A config file is unreadable or doesn't match its schema." },
  ambiguous: { exit: 2, meaning: "The target matches several agents where one is needed." },
  unsupported: { exit: 2, meaning: "This provider or host can't do what was asked." },
  agent_failed: { exit: 3, meaning: "The provider reported a failure, or exited without an answer." },
  agent_stopped: { exit: 3, meaning: "The turn was killed or interrupted." },
  agent_lost: { exit: 3, meaning: "The process that observed the turn died, so its outcome is unknown." },
  continuity_unverified: { exit: 3, meaning: "The session to continue is gone or is a different one." },
  transcript_unavailable: { exit: 3, meaning: "The provider's transcript is missing, ambiguous or behind." },
  output_invalid: { exit: 3, meaning: "The answer missed its schema or check on every try." },
  run_failed: { exit: 3, meaning: "The command of a run failed, or was cut off; details.status says which." },
  invalid_state: { exit: 4, meaning: "The target's state doesn't allow this." },
  path_in_use: { exit: 4, meaning: "A live agent or run already has this path." },
  key_conflict: { exit: 4, meaning: "This key was used for a different request." },
  merge_conflict: {
    exit: 4,
    meaning: "Changes can't be undone or landed as the files now are; details.files names them.",
  },
  timeout: { exit: 5, meaning: "A time limit ran out; details.of is turn, stall, run or wait." },
  not_found: { exit: 6, meaning: "Nothing matches the target." },
  integration_missing: { exit: 7, meaning: "The provider's CLI, or a host's integration, is not installed." },
  host_unavailable: { exit: 7, meaning: "The host is not installed or doesn't answer." },
  protocol_mismatch: { exit: 7, meaning: "The host or provider speaks a protocol that orcr doesn't." },
  store_unavailable: { exit: 7, meaning: "The store can't be opened, read or written." },
  login_required: { exit: 7, meaning: "The provider has no valid login or key." },
  limit_exceeded: { exit: 8, meaning: "One of orcr's limits was reached; details.limit names it." },
  rate_limited: { exit: 8, meaning: "The provider's rate or usage limit was reached." },
  mailbox_full: { exit: 8, meaning: "The recipient has too much unread mail." },
  not_permitted: { exit: 8, meaning: "The caller's or the agent's permissions don't allow this." },
  blocked: { exit: 9, meaning: "The turn stopped for input, and the caller asked for that to fail." },
  interrupted: { exit: 130, meaning: "The verb got SIGINT (exit 130) or SIGTERM (exit 143)." },
} as const;

export type ErrorCode = keyof typeof ERRORS;

/** The `error` of an envelope. */
export interface Failure {
  code: ErrorCode;
  message: string;
  hint: string | null;
  retryable: boolean;
  details: Record<string, unknown>;
}

type FailureExtras = Partial<Pick<Failure, "hint" | "retryable" | "details">>;

const RETRYABLE: ErrorCode[] = ["rate_limited", "mailbox_full", "host_unavailable"];

export function failure(code: ErrorCode, message: string, extras: FailureExtras = {}): Failure {
  const { hint = null, retryable = RETRYABLE.includes(code), details = {} } = extras;
  return { code, message, hint, retryable, details };
}

/** The one error that orcr throws on purpose. Anything else that is thrown is reported as `internal`. */
export class OrcrError extends Error {
  readonly failure: Failure;

  constructor(code: ErrorCode, message: string, extras: FailureExtras = {}) {
    super(message);
    this.failure = failure(code, message, extras);
  }
}

export function toFailure(thrown: unknown): Failure {
  if (thrown instanceof OrcrError) return thrown.failure;
  return failure("internal", messageOf(thrown), {
    hint: "This is a bug in orcr. Please report it with details.stack.",
    details: { stack: thrown instanceof Error ? thrown.stack : null },
  });
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** The `code` that Node and SQLite put on their errors, such as `ENOENT`. */
export function systemCode(thrown: unknown): string | undefined {
  return thrown instanceof Error && "code" in thrown && thrown.code !== undefined ? String(thrown.code) : undefined;
}

export function exitCodeOf(error: Failure | null): number {
  if (error === null) return 0;
  return error.code === "interrupted" && error.details.signal === "SIGTERM" ? 143 : ERRORS[error.code].exit;
}

export function errorOf({ code, message, ...extras }: Failure): OrcrError {
  return new OrcrError(code, message, extras);
}
