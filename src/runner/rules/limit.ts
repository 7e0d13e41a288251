import { blockTurn, deferTurn } from "../../agents/pause.js";
import { releaseTurn } from "../../agents/settle.js";
import type { Blocked } from "../../contract/blocked.js";
import { failure } from "../../contract/errors.js";
import { getProvider } from "../../providers/registry.js";
import type { Conclusion } from "./rule.js";

const GO_ON = "A usage limit cut you off, and has now lifted. Go on with the last request from where you were.";
/** Where the provider doesn't say when its limit lifts, or says so wrongly, the waits double from this to an hour. */
const FIRST_WAIT_MS = 60_000;
const LONGEST_WAIT_MS = 3_600_000;

/** A usage limit or a bad login is an error, but leaves the agent able to go on. */
export function meetLimit(blocked: Blocked): Conclusion {
  return (tx, { agent, turn }) => {
    if (blocked.kind === "limit" && turn.options.on_limit === "wait") {
      const said = Date.parse(blocked.resets_at ?? "");
      const until = said > tx.now ? said : tx.now + Math.min(FIRST_WAIT_MS * 2 ** turn.limit_waits, LONGEST_WAIT_MS);
      const [unsent] = turn.delivery === "confirmed" ? [] : tx.store.inputs.ofTurn(turn, "dropped");
      return deferTurn(tx, turn, until, unsent?.text ?? GO_ON);
    }
    const resume = `orcr agent resume /${agent.path} PROMPT`;
    const error =
      blocked.kind === "limit"
        ? failure("rate_limited", blocked.message, {
            hint: `When the limit has lifted: ${resume}. With --on-limit wait, orcr waits for that by itself.`,
            details: { resets_at: blocked.resets_at },
          })
        : failure("login_required", blocked.message, {
            hint: `${getProvider(agent.provider, tx.config).loginHint} Then: ${resume}`,
          });
    releaseTurn(tx, turn);
    blockTurn(tx, turn, { blocked, error, native_status: "failed" });
  };
}
