import { z } from "zod/v3";
import { type Blocked, blockedOn, blockedOnQuestions, type ToolUse } from "../../../contract/blocked.js";
import type { Answer, SessionEvent } from "../../../contract/session.js";
import { HoldQueue } from "../../shared/pending-requests.js";
import type { Launch } from "../../shared/session.js";
import type { AppServer, RequestId } from "../protocol/app-server.js";
import type { Item } from "../protocol/notifications.js";
import { verdictOn } from "../settings/unsandboxed.js";
import { pathsOf, toolCallOf } from "../turn/items.js";

interface Request {
  blocked: Blocked;
  resultOf(answer: Answer): object;
}

/** Codex's questions and requests for approval. */
export class Holds {
  /** By item id, since a request to approve a patch doesn't say what is in it. */
  private readonly calls = new Map<string, ToolUse>();
  private readonly patches = new Map<string, string[]>();
  private readonly queue: HoldQueue<RequestId>;

  constructor(
    private readonly server: AppServer,
    private readonly launch: Launch,
    private readonly emit: (event: SessionEvent) => void,
  ) {
    this.queue = new HoldQueue(emit);
  }

  noteItem(item: Item): void {
    const call = toolCallOf(item);
    if (call) this.calls.set(call.id, call);
    if (item.type === "fileChange") this.patches.set(item.id, pathsOf(item));
  }

  add(id: RequestId, method: string, params: unknown): void {
    const request = readRequest(method, params, this.calls);
    if (request === null) {
      this.server.refuse(id, `orcr can't answer this ${method}`);
      this.emit({ type: "notice", message: `Declined a request that orcr can't pass on: ${method}` });
      return;
    }
    const { blocked, resultOf } = request;
    const paths = method.includes("fileChange") ? this.patches.get(approvalSchema.parse(params).itemId) : null;
    const verdict = blocked.kind === "permission" && verdictOn(this.launch, paths ?? null);
    if (verdict) this.server.respond(id, resultOf(verdict));
    else this.queue.add({ key: id, blocked, reply: (answer) => this.server.respond(id, resultOf(answer)) });
  }

  answer(answer: Answer): void {
    this.queue.answer(answer);
  }

  withdraw(id: RequestId): void {
    this.queue.withdraw(id);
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

function readRequest(method: string, params: unknown, calls: Map<string, ToolUse>): Request | null {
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

function approval(use: ToolUse, reason: string | null | undefined, reply: (allow: boolean) => object): Request {
  return {
    blocked: blockedOn("permission", reason || `${use.tool} needs approval.`, use),
    resultOf: (answer) => reply(answer.kind === "permission" && answer.allow),
  };
}

function questions(asked: z.infer<typeof questionsSchema>["questions"]): Request {
  return {
    blocked: blockedOnQuestions(
      asked.map(({ id, question, options }) => ({ id, text: question, options: options ?? [], multiple: false })),
    ),
    resultOf(answer) {
      const given = Object.entries(answer.kind === "question" ? answer.answers : {});
      return { answers: Object.fromEntries(given.map(([id, answers]) => [id, { answers }])) };
    },
  };
}
