import type { Ending } from "../../../contract/session.js";
import { endingOfError, isLoginError } from "../protocol/errors.js";
import type { RateLimits, TurnError } from "../protocol/notifications.js";

/** Codex would retry a rejected key for 7 seconds. This many rejections leave it time to refresh a token. */
export const MAX_LOGIN_REJECTIONS = 3;

/** What a turn has heard from the model's API, and so how an error ends it. */
export class ApiErrors {
  rateLimits: RateLimits | null = null;
  private loginRejections = 0;

  /** `timeZone` is the TZ that Codex runs in. */
  constructor(private readonly timeZone: string | undefined) {}

  endingOf(error: TurnError): Ending {
    return endingOfError(error, this.rateLimits, this.timeZone);
  }

  /** Null while Codex's retries are worth waiting for. */
  endingOfRetry(error: TurnError): Ending | null {
    if (!isLoginError(error) || ++this.loginRejections < MAX_LOGIN_REJECTIONS) return null;
    return this.endingOf({ ...error, message: error.additionalDetails ?? error.message, additionalDetails: null });
  }

  /** The model has answered. */
  recover(): void {
    this.loginRejections = 0;
  }
}
