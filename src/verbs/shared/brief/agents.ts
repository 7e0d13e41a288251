import { z } from "zod/v3";
import type { agentResult, agentsResult } from "../../../contract/agent.js";
import { pathsOf } from "../../../contract/changes.js";
import { lazyObject } from "../../../contract/envelope.js";
import type { AgentEvent } from "../../../contract/event.js";
import type { TranscriptMessage } from "../../../contract/transcript.js";
import { deliverySchema, type Turn } from "../../../contract/turn.js";
import { AGENT_STATUSES } from "../../../contract/vocabulary.js";
import { stringifyExact } from "../../../os/json/exact.js";
import type { inspectionResult } from "../../../services/agents/inspect.js";
import type { diffResult } from "../../../services/changes/diff.js";
import type { undoResult } from "../../../services/changes/undo.js";
import type { landingsResult } from "../../../services/landing/report.js";
import type { transcriptResult } from "../../../services/logs/conversation.js";
import type { eventsResult } from "../../../services/logs/event-reader.js";
import type { inboxResult } from "../../../services/mail/inbox.js";
import type { messageResult } from "../../../services/mail/send.js";
import type { fanoutResult } from "../../../services/teams/fanout.js";
import type { verificationResult } from "../../../services/teams/skeptics.js";
import type { exportResult } from "../../../services/transfer/export.js";
import type { turnsResult } from "../../../services/waits/await-agents.js";
import {
  type BriefForm,
  briefForm,
  Cutter,
  type FullOf,
  pathFor,
  pathSchema,
  type Reader,
  restSchema,
  unlessEmpty,
} from "./form.js";
import { briefAgent, briefAgentSchema, briefTurn, briefTurnSchema, filesSchema, shortId } from "./parts.js";

/** Of a conversation, only this many of the newest messages are given. */
const MESSAGES = 20;

/** With a line for each tool call. */
export function wordsOfMessage({ text, tool_calls }: TranscriptMessage): string {
  const calls = tool_calls.map(({ name, input }) => `${name}: ${stringifyExact(input)}`);
  return [text, ...calls].filter(Boolean).join("\n");
}

const briefEventSchema = lazyObject(() => ({
  path: pathSchema,
  type: z.string(),
  data: z.unknown().describe("The event's, or the start of its JSON."),
  rest: restSchema.optional(),
}));

function briefEvent(event: AgentEvent, reader: Reader, cut: Cutter): z.infer<typeof briefEventSchema> {
  const data = cut.json(event.data);
  const rest = cut.rest(`orcr events '/**' --since ${event.cursor - 1} --limit 1`);
  return { path: pathFor(reader, event), type: event.type, data, rest };
}

const agents = briefForm(
  () => ({ agents: z.array(briefAgentSchema) }),
  (result: FullOf<typeof agentsResult>, reader) => ({ agents: result.agents.map((one) => briefAgent(one, reader)) }),
);

/** The brief forms of the results that tell of agents and their turns, by kind. */
export const AGENT_FORMS = {
  turn: { schema: briefTurnSchema, of: briefTurn } satisfies BriefForm<Turn>,
  turns: briefForm(
    () => ({ turns: z.array(briefTurnSchema) }),
    ({ turns }: FullOf<typeof turnsResult>, reader) => ({
      turns: turns.map((turn) => briefTurn(turn, reader, new Cutter(reader, turns.length))),
    }),
  ),
  fanout: briefForm(
    () => ({
      items: z.array(
        z.object({ item: z.unknown().describe("Or the start of its JSON."), ...briefTurnSchema.schema.shape }),
      ),
    }),
    ({ items }: FullOf<typeof fanoutResult>, reader) => ({
      // The caller has the items, and needs only enough of each to know it again.
      items: items.map(({ item, turn }) => ({
        item: new Cutter(reader, Number.POSITIVE_INFINITY).json(item),
        ...briefTurn(turn, reader, new Cutter(reader, items.length)),
      })),
    }),
  ),
  verification: briefForm(
    () => ({
      verdict: z.string().nullable().describe("upheld, refuted or inconclusive. Null while a skeptic is at work."),
      skeptics: z.array(
        z.object({ verdict: z.string().nullable(), ...briefTurnSchema.schema.shape }).describe("text is its evidence."),
      ),
    }),
    ({ verdict, skeptics }: FullOf<typeof verificationResult>, reader) => ({
      verdict,
      skeptics: skeptics.map(({ verdict, evidence, turn }) => ({
        verdict,
        ...briefTurn({ ...turn, text: evidence, output: null }, reader, new Cutter(reader, skeptics.length)),
      })),
    }),
  ),
  agent: briefForm(
    () => ({ path: pathSchema, status: z.enum(AGENT_STATUSES) }),
    ({ agent }: FullOf<typeof agentResult>, reader) => ({ path: pathFor(reader, agent), status: agent.status }),
  ),
  agents,
  import: agents,
  export: briefForm(
    () => ({ file: z.string(), agents: z.array(pathSchema) }),
    ({ file, agents }: FullOf<typeof exportResult>, reader) => ({
      file,
      agents: agents.map((agent) => pathFor(reader, agent)),
    }),
  ),
  inspection: briefForm(
    () => ({ agent: briefAgentSchema, turn: briefTurnSchema.optional() }),
    ({ agent, turn }: FullOf<typeof inspectionResult>, reader) => ({
      agent: briefAgent(agent, reader),
      turn: turn ? briefTurn(turn, reader) : undefined,
    }),
  ),
  transcript: briefForm(
    () => ({
      text: z.string().optional().describe("With --last-response or --screen."),
      messages: z
        .array(z.object({ role: z.string(), text: z.string() }))
        .optional()
        .describe("Otherwise the newest, oldest first."),
      omitted: z.number().int().optional().describe("How many earlier ones are left out."),
      rest: restSchema.optional(),
    }),
    ({ agent, text, messages, omitted }: FullOf<typeof transcriptResult>, reader) => {
      const command = `orcr agent logs ${shortId(agent)}`;
      const kept = reader.isPerson ? messages : messages.slice(-MESSAGES);
      const cut = new Cutter(reader, kept.length);
      const only = messages.length === 0 ? "--screen" : "--last-response";
      if (text !== null) return { text: cut.start(text), rest: cut.rest(`${command} ${only}`) };
      return {
        messages: kept.map((message) => ({ role: message.role, text: cut.start(wordsOfMessage(message)) })),
        omitted: (omitted ?? 0) + messages.length - kept.length || undefined,
        rest: kept.length < messages.length ? command : cut.rest(`${command} --tail ${kept.length}`),
      };
    },
  ),
  events: briefForm(
    () => ({ events: z.array(briefEventSchema), cursor: z.number().int() }),
    ({ events, cursor }: FullOf<typeof eventsResult>, reader) => ({
      events: events.map((event) => briefEvent(event, reader, new Cutter(reader, events.length))),
      cursor,
    }),
  ),
  message: briefForm(
    () => ({
      to: z.string(),
      disposition: z.string(),
      delivery: deliverySchema.optional().describe("Unless it went to an inbox."),
    }),
    ({ to, disposition, delivery, agent }: FullOf<typeof messageResult>, reader) => ({
      to: agent ? pathFor(reader, agent) : to,
      disposition,
      delivery: disposition === "inbox" ? undefined : delivery,
    }),
  ),
  inbox: briefForm(
    () => ({
      messages: z.array(
        z.object({ from: z.string(), text: z.string().describe("Never cut, since mail is read only once.") }),
      ),
    }),
    ({ messages }: FullOf<typeof inboxResult>, reader) => ({
      messages: messages.map(({ from, text }) => ({ from: pathFor(reader, { path: from }), text })),
    }),
  ),
  diff: briefForm(
    () => ({
      ...filesSchema.schema.shape,
      patch: z.string().optional(),
      secrets: z.array(z.string()).optional().describe("The names of those in the patch."),
      rest: restSchema.optional(),
    }),
    ({ agent, turns, changes, patch, secrets }: FullOf<typeof diffResult>, reader) => {
      const cut = new Cutter(reader);
      const flags = `${turns.length === 1 ? ` --turn ${turns[0]}` : ""}${patch === null ? " --stat" : ""}`;
      return {
        ...cut.files(pathsOf(changes.files)),
        patch: patch === null ? undefined : cut.start(patch),
        secrets: unlessEmpty(secrets),
        rest: cut.rest(`orcr agent diff ${shortId(agent)}${flags}`),
      };
    },
  ),
  undo: briefForm(
    () => ({ turns: z.array(z.number().int()), files_changed: z.array(z.string()).optional() }),
    ({ turns, files }: FullOf<typeof undoResult>) => ({ turns, files_changed: unlessEmpty(pathsOf(files)) }),
  ),
  landings: briefForm(
    () => ({
      landings: z.array(
        z.object({
          path: pathSchema,
          status: z.string().describe("landed, empty, conflict or rejected."),
          commit: z.string().optional(),
          conflicts: z.array(z.string()).optional(),
          reason: z.string().optional().describe("Why it did not land. Never cut, since it is not kept."),
        }),
      ),
    }),
    ({ landings }: FullOf<typeof landingsResult>, reader) => ({
      landings: landings.map(({ status, commit, conflicts, reason, ...landing }) => ({
        path: pathFor(reader, landing),
        status,
        commit: commit?.slice(0, 12),
        conflicts: unlessEmpty(conflicts),
        reason: reason ?? undefined,
      })),
    }),
  ),
};
