import { logResult } from "../../contract/run.js";
import { showLog } from "../../services/runs/show-log.js";
import { isAtRest } from "../../services/runs/views.js";
import { resolveLoop } from "../../services/targets/runs.js";
import type { RunRow } from "../../store/runs.js";
import { logInput, loopName } from "../shared/run-input.js";
import { defineVerb } from "../shared/verb.js";

const SHOWN_RUNS = 20;

export default defineVerb({
  summary: `Read what a loop's last ${SHOWN_RUNS} runs have printed, oldest first.`,
  details: "`--follow` goes on from run to run until the loop has ended. `workflow logs` reads any one run.",
  examples: [["Read the end", "orcr loop logs triage --tail 20 --format text"]],
  input: { name: loopName, ...logInput },
  positionals: ["name"],
  needs: { wait: "follow" },
  results: [logResult],
  errors: ["not_found", "timeout"],
  streams: true,
  async run(input, context) {
    const call = await context.connect();
    const { store } = call.runtime;
    const { id, name } = resolveLoop(call, input.name);
    const runs = (): RunRow[] => store.runs.list({ loop: name, limit: SHOWN_RUNS });
    const isOver = (): boolean => (store.loops.find(id)?.status ?? "ended") === "ended" && runs().every(isAtRest);
    return showLog(call, { runs, isOver, command: `orcr loop logs ${name}` }, input);
  },
});
