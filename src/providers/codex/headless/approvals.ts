import { z } from "zod/v3";
import { type Answer, type Blocked, blockedOn, blockedOnQuestions, type ToolUse } from "../../../contract/session.js";
import { PendingRequests } from "../../shared/pending-requests.js";
import type { AppServer, Incoming, RequestId } from "../protocol/app-server.js";
import type { Item } from "../protocol/notifications.js";
import { verdictOn } from "../settings/permissions.js";
import { pathsOf, toolCallOf } from "./items.js";

interface ParsedRequest {
  blocked: Blocked;
  resultOf(answer: Answer): object;
}

/** Codex's questions and requests for approval. */
export class Approvals extends PendingRequests<RequestId> {
  /** By item id, since a request to approve a patch doesn't say what is in it. */
  private readonly calls = new Map<string, ToolUse>();
  private readonly patches = new Map<string, string[]>();

  noteItem(item: Item): void {
    const call = toolCallOf(item);
    if (call) this.calls.set(call.id, call);
    if (item.type === "fileChange") this.patches.set(item.id, pathsOf(item));
  }

  add(server: AppServer, id: RequestId, { method, params }: Incoming): void {
    const request = readRequest(method, params, this.calls);
    if (request === null) {
      server.refuse(id, `orcr can't answer this ${method}`);
      this.emit({ type: "notice", message: `Declined a request that orcr can't pass on: ${method}` });
      return;
    }
    const { blocked, resultOf } = request;
    const paths = method.includes("fileChange") ? this.patches.get(approvalSchema.parse(params).itemId) : null;
    const verdict = blocked.kind === "permission" && verdictOn(this.launch, paths ?? null);
    if (verdict) server.respond(id, resultOf(verdict));
    else this.enqueue({ key: id, blocked, reply: (answer) => server.respond(id, resultOf(answer)) });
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

function readRequest(method: string, params: unknown, calls: Map<string, ToolUse>): ParsedRequest | null {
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

function approval(use: ToolUse, reason: string | null | undefined, reply: (allow: boolean) => object): ParsedRequest {
  return {
    blocked: blockedOn("permission", reason || `${use.tool} needs approval.`, use),
    resultOf: (answer) => reply(answer.kind === "permission" && answer.allow),
  };
}

function questions(asked: z.infer<typeof questionsSchema>["questions"]): ParsedRequest {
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
