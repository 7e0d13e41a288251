import type { Verdict } from "../../core/attempts/end.js";
import { itemVariablesOf } from "../../core/secrets/environment.js";
import { reveal } from "../../core/secrets/redaction.js";
import { stringifyExact } from "../../os/json/exact.js";
import type { Launch } from "../../providers/shared/session.js";
import type { StoreReader } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";

/** Tests a final answer against the caller's schema and check, if there are any. */
export async function checkAnswer(store: StoreReader, turn: TurnRow, launch: Launch, text: string): Promise<Verdict> {
  const { schema, check } = turn.options;
  const parsed =
    schema === null ? { output: null } : await (await import("./parse-output.js")).parseOutput(text, schema);
  if ("miss" in parsed) return { rejected: parsed.miss };
  if (check === null) return parsed;
  const { runCommand } = await import("../../services/runtime/user-command.js");
  const env = { ...launch.env, ...itemVariablesOf(store, turn) };
  const answer = schema === null ? text : stringifyExact(parsed.output);
  const rejected = await runCommand("check", reveal(store, turn.agent_id, check), {
    cwd: launch.cwd,
    env,
    input: answer,
  });
  return rejected === null ? parsed : { rejected };
}
