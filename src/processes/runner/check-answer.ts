import { clip } from "../../contract/clip.js";
import { failure } from "../../contract/errors.js";
import { itemVariablesOf } from "../../core/secrets/environment.js";
import { redact, reveal } from "../../core/secrets/redaction.js";
import { emit } from "../../core/transaction/tx.js";
import { restartTurn } from "../../core/turns/pause.js";
import { settleTurn } from "../../core/turns/settle.js";
import { stringifyExact } from "../../os/exact-json.js";
import type { Conclusion } from "./claim.js";
import type { Circumstances } from "./rules/rule.js";

/** Holds a final answer against the caller's schema and check, if there are any. */
export async function judgeAnswer(text: string, { turn, launch, home }: Circumstances): Promise<Conclusion> {
  const { schema, check } = turn.options;
  const parsed =
    schema === null ? { output: null } : await (await import("./parse-output.js")).parseOutput(text, schema);
  if ("miss" in parsed) return miss(text, parsed.miss);
  const checked = schema === null ? text : stringifyExact(parsed.output);
  if (check !== null) {
    const { runCheck } = await import("../../services/launch/check.js");
    const env = { ...launch.env, ...itemVariablesOf(home, turn) };
    const reason = await runCheck(reveal(home, turn.agent_id, check), checked, { cwd: launch.cwd, env });
    if (reason !== null) return miss(text, reason);
  }
  const semantic_outcome = schema === null && check === null ? "unknown" : "validated";
  return (tx, rows) =>
    settleTurn(tx, rows.turn, {
      status: "completed",
      error: null,
      text,
      ...parsed,
      native_status: "completed",
      semantic_outcome,
    });
}

function miss(text: string, why: string): Conclusion {
  return (tx, { agent, turn }) => {
    const reason = redact(tx, agent.id, why).value;
    if (turn.retries < turn.options.retries) {
      tx.store.turns.update(turn, { retries: turn.retries + 1 });
      emit(tx, turn, { type: "retry", data: { reason: clip(reason) } });
      return restartTurn(
        tx,
        turn,
        `Your answer was rejected. ${reason}\n\nMend that, then give your whole answer again.`,
      );
    }
    const error = failure("output_invalid", `The answer of ${agent.path} was rejected. ${clip(reason)}`, {
      hint: "result.text has the answer. Raise --retries, or say more plainly what is wanted.",
      details: { reason, tries: turn.retries + 1 },
    });
    settleTurn(tx, turn, { status: "failed", error, text, native_status: "completed", semantic_outcome: "rejected" });
  };
}
