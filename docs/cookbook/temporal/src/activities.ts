import { ApplicationFailure } from "@temporalio/activity";
import { orcr } from "./orcr.js";
import type { Answer } from "./shared.js";

interface Turn {
  key: string;
  prompt: string;
}

export interface Activities {
  whichMachine(): Promise<string>;
  ask(turn: Turn, path: string, flags: string[]): Promise<Answer>;
  followUp(turn: Turn, agentId: string): Promise<Answer>;
  stop(path: string): Promise<void>;
}

export function createActivities(machine: string): Activities {
  return {
    whichMachine: async () => machine,
    ask: (turn, path, flags) => takeTurn(["agent", "ask", "--path", path, ...flags], turn),
    followUp: (turn, agentId) => takeTurn(["agent", "resume", agentId], turn),
    async stop(path) {
      try {
        await orcr(["agent", "kill", path]);
      } catch (error) {
        const neverStartedOrEnded = ["not_found", "invalid_state"];
        if (!(error instanceof ApplicationFailure && neverStartedOrEnded.includes(error.type ?? ""))) throw error;
      }
    },
  };
}

/** The key is what makes a retry safe: it joins the running turn, returns the finished one, or recovers a lost one. */
async function takeTurn(verb: string[], { key, prompt }: Turn): Promise<Answer> {
  type Result = Pick<Answer, "text" | "replayed"> & { agent: { id: string; session_id: string | null } };
  const args = [...verb, "--key", key, "--on-limit", "wait", "--fail-blocked", "-p", "-"];
  const { agent, text, replayed } = await orcr<Result>(args, prompt);
  return { agent_id: agent.id, session_id: agent.session_id, text, replayed };
}
