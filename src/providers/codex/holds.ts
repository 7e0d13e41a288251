import { z } from "zod/v3";
import { type Blocked, blockedOn, blockedOnQuestions, type ToolUse } from "../../contract/blocked.js";
import type { Answer, SessionEvent } from "../session.js";
import type { AppServer, RequestId } from "./app-server.js";
import { toolCallOf } from "./items.js";
import type { Item } from "./notifications.js";

/** A request that Codex holds the turn for. */
interface Hold {
  blocked: Blocked;
  reply(answer: Answer): object;
}

/** Codex's open requests. Parallel tools and subagents can raise several, and the caller sees one at a time. */
export class Holds {
  /** By item id, since a request to approve a patch doesn't say what is in it. */
  private readonly calls = new Map<string, ToolUse>();
  private queue: (Hold & { id: RequestId })[] = [];

  constructor(
    private readonly server: AppServer,
    private readonly emit: (event: SessionEvent) => void,
  ) {}

  noteItem(item: Item): void {
    const call = toolCallOf(item);
    if (call) this.calls.set(call.id, call);
  }

  add(id: RequestId, method: string, params: unknown): void {
    const hold = readHold(method, params, this.calls);
    if (hold === null) {
      this.server.refuse(id, `orcr can't answer this ${method}`);
      this.emit({ type: "notice", message: `Declined a request that orcr can't pass on: ${method}` });
    } else if (this.queue.push({ ...hold, id }) === 1) this.showFirst();
  }

  answer(answer: Answer): void {
    const hold = this.queue.shift();
    if (hold === undefined) return;
    this.server.respond(hold.id, hold.reply(answer));
    this.showFirst();
  }

  withdraw(id: RequestId): void {
    const shown = this.queue[0]?.id === id;
    this.queue = this.queue.filter((hold) => hold.id !== id);
    if (!shown) return;
    this.emit({ type: "unblocked" });
    this.showFirst();
  }

  private showFirst(): void {
    if (this.queue[0]) this.emit({ type: "blocked", blocked: this.queue[0].blocked });
  }
}

const approvalSchema = z.object({
  itemId: z.string(),
  reason: z.string().nullish(),
  command: z.string().nullish(),
  permissions: z.unknown(),
});

const questionsSchema = z.object({
  questions: z.array(
    z.object({
      id: z.string(),
      question: z.string(),
      options: z.array(z.object({ label: z.string(), description: z.string() })).nullish(),
    }),
  ),
});

/** An MCP elicitation that is Codex's own request to approve a tool, rather than a server's form. */
const mcpApprovalSchema = z.object({
  serverName: z.string(),
  message: z.string(),
  _meta: z.object({ codex_approval_kind: z.literal("mcp_tool_call"), tool_params: z.unknown() }),
});

function readHold(method: string, params: unknown, calls: Map<string, ToolUse>): Hold | null {
  switch (method) {
    case "item/commandExecution/requestApproval":
    case "item/fileChange/requestApproval": {
      const { itemId, reason, command } = approvalSchema.parse(params);
      const tool = method.includes("fileChange") ? "apply_patch" : "exec_command";
      const input = command ? { command } : (calls.get(itemId)?.input ?? null);
      return approval({ tool, input }, reason, (allow) => ({ decision: allow ? "accept" : "decline" }));
    }
    case "item/permissions/requestApproval": {
      const { reason, permissions } = approvalSchema.parse(params);
      const use = { tool: "request_permissions", input: permissions };
      return approval(use, reason, (allow) => ({ permissions: allow ? permissions : {}, scope: "turn" }));
    }
    case "mcpServer/elicitation/request": {
      const request = mcpApprovalSchema.safeParse(params).data;
      if (request === undefined) return null;
      const server = `mcp__${request.serverName}`;
      const name = /tool "(.+)"/.exec(request.message)?.[1];
      const use = { tool: name ? `${server}__${name}` : server, input: request._meta.tool_params ?? null };
      return approval(use, request.message, (allow) => ({ action: allow ? "accept" : "decline", content: null }));
    }
    case "item/tool/requestUserInput":
      return questions(questionsSchema.parse(params).questions);
    default:
      return null;
  }
}

function approval(use: ToolUse, reason: string | null | undefined, reply: (allow: boolean) => object): Hold {
  return {
    blocked: blockedOn("permission", reason || `${use.tool} needs approval.`, use),
    reply: (answer) => reply(answer.kind === "permission" && answer.allow),
  };
}

function questions(asked: z.infer<typeof questionsSchema>["questions"]): Hold {
  return {
    blocked: blockedOnQuestions(
      asked.map(({ id, question, options }) => ({ id, text: question, options: options ?? [], multiple: false })),
    ),
    reply(answer) {
      const given = Object.entries(answer.kind === "question" ? answer.answers : {});
      return { answers: Object.fromEntries(given.map(([id, answers]) => [id, { answers }])) };
    },
  };
}
