import { logResult } from "../../contract/run.js";
import { followLog, logOf } from "../../services/runs/show-log.js";
import { resolveLoop } from "../../services/runs/targets.js";
import { isAtRest } from "../../services/runs/views.js";
import { cutShort } from "../../services/waits/await-turns.js";
import type { RunRow } from "../../store/runs.js";
import { logInput, loopName } from "../shared/run-input.js";
import { defineVerb } from "../shared/verb.js";

const SHOWN_RUNS = 20;

export default defineVerb({
  summary: `Read what a loop's last ${SHOWN_RUNS} runs have printed, oldest first.`,
  details: "`--follow` goes on from run to run until the loop has ended. `workflow logs` reads any one run.",
  examples: [["Read the end", "orcr loop logs triage --tail 20 | jq -r .result.text"]],
  input: { name: loopName, ...logInput },
  positionals: ["name"],
  needs: { wait: "follow" },
  results: [logResult],
  errors: ["not_found", "timeout"],
  streams: true,
  async run({ name: target, tail, follow, wait: waitMs = null }, context) {
    const call = await context.connect();
    const { store } = call.runtime;
    const { id, name } = resolveLoop(call, target);
    const runs = (): RunRow[] => store.runs.list({ loop: name, limit: SHOWN_RUNS });
    const isOver = (): boolean => (store.loops.find(id)?.status ?? "ended") === "ended" && runs().every(isAtRest);
    const end = follow ? await followLog(call, { runs, isOver, lines: tail, waitMs }) : "done";
    return { result: logOf(call, runs(), tail), error: cutShort(call, end, waitMs, `orcr loop logs ${name} --follow`) };
  },
});
