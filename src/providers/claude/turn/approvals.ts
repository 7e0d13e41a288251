import { isAbsolute, normalize } from "node:path";
import { z } from "zod/v3";
import { reaches } from "../../../contract/access.js";
import { type Answer, type Blocked, blockedOn, blockedOnQuestions } from "../../../contract/session.js";
import { mayEdit } from "../../../contract/vocabulary.js";
import { accessTo } from "../../shared/bounds.js";
import { PendingRequests } from "../../shared/pending-requests.js";
import type { Launch } from "../../shared/session.js";
import { describeBounds } from "../../shared/system-prompt.js";
import { editedFile, isApprovedMcp, NATIVE_TOOLS, QUESTION_TOOL } from "../settings/permissions.js";
import { mayExcludeCommands } from "../settings/sandbox.js";

export const toolRequestSchema = z.object({
  tool_name: z.string(),
  tool_use_id: z.string().optional(),
  input: z.record(z.unknown()),
  mcp_server: z.object({ name: z.string() }).optional(),
});
type ToolRequest = z.infer<typeof toolRequestSchema>;

const questionsSchema = z.array(
  z.object({
    question: z.string(),
    multiSelect: z.boolean().default(false),
    options: z.array(z.object({ label: z.string(), description: z.string().nullable().default(null) })).default([]),
  }),
);

interface Denial {
  /** What the model is told. */
  why: string;
  outOfBounds: boolean;
}

type Verdict = { to: "allow"; changes?: object } | ({ to: "deny" } & Denial) | { to: "ask" };

/** How the sandbox asks about a host that is not on its list. */
const NETWORK_REQUEST = "SandboxNetworkAccess";

/** Claude's questions and requests for approval. */
export class Approvals extends PendingRequests<string> {
  /** Allows or denies the call at once, or asks the caller. `respond` passes the decision on to Claude. */
  decide(id: string, request: ToolRequest, respond: (decision: object, denial?: Denial) => void): void {
    // The TUI checks a changed input against its ask rules again and may show a dialog, so an unchanged one is left out.
    const allow = (changes?: object): void =>
      respond({ behavior: "allow", updatedInput: changes && { ...request.input, ...changes } });
    const deny = (denial: Denial): void => respond({ behavior: "deny", message: denial.why }, denial);
    const reply = (answer: Answer): void => {
      if (answer.kind === "question") {
        const byText = questionsOf(request).map(({ id, text }) => [text, answer.answers[id]?.join(", ")]);
        allow({ answers: Object.fromEntries(byText) });
      } else if (answer.allow) allow();
      else deny({ why: answer.reason ?? "The caller denied this.", outOfBounds: false });
    };
    const verdict = verdictOn(request, this.launch);
    if (verdict.to === "allow") allow(verdict.changes);
    else if (verdict.to === "deny") deny(verdict);
    else this.enqueue({ key: id, blocked: blockedBy(request), reply });
  }
}

function blockedBy(request: ToolRequest): Blocked {
  const questions = questionsOf(request);
  if (questions.length > 0) return blockedOnQuestions(questions);
  const { tool_name: tool, input } = request;
  return blockedOn("permission", `${tool} needs approval.`, { tool, input });
}

function questionsOf({ tool_name, input }: ToolRequest): Blocked["questions"] {
  const asked = tool_name === QUESTION_TOOL ? questionsSchema.safeParse(input.questions).data : undefined;
  return (asked ?? []).map(({ question, options, multiSelect }, index) => ({
    id: `q${index + 1}`,
    text: question,
    options,
    multiple: multiSelect,
  }));
}

/** Decides whether orcr allows or denies a call that Claude asks about, or asks the caller. */
function verdictOn({ tool_name: tool, input, mcp_server: server }: ToolRequest, launch: Launch): Verdict {
  const { permissions, bounds } = launch;
  // The model entered plan mode by itself. Claude takes the approval to leave it only with the call's input.
  if (tool === "ExitPlanMode" && permissions === "bypass") return { to: "allow", changes: {} };
  if (tool === QUESTION_TOOL || !bounds) return { to: "ask" };
  if (server && isApprovedMcp(launch, tool, server.name)) return { to: "allow" };
  const host = tool === "WebFetch" ? hostOf(input.url) : tool === NETWORK_REQUEST ? String(input.host) : null;
  if (host !== null && reaches(bounds, host)) return { to: "allow" };
  if (!mayEdit(permissions))
    return { to: "deny", why: `This agent is read-only and may not use ${tool} like this.`, outOfBounds: false };

  const file = editedFile({ tool, input });
  if (file && isAbsolute(file) && accessTo(bounds, normalize(file)) === "write") return { to: "allow" };
  const leavesSandbox = permissions === "edit" && input.dangerouslyDisableSandbox === true;
  if (bounds.sandboxed && NATIVE_TOOLS.shell.includes(tool) && typeof input.command === "string" && !leavesSandbox) {
    // A call with a `cd` stays in the sandbox, whatever `excludedCommands` in the user's settings says.
    return { to: "allow", changes: mayExcludeCommands(launch) ? { command: `cd .\n${input.command}` } : undefined };
  }
  if (permissions === "edit") return { to: "ask" };
  return { to: "deny", why: `This use of ${tool} was refused. ${describeBounds(launch)}`, outOfBounds: true };
}

function hostOf(url: unknown): string | null {
  return typeof url === "string" && URL.canParse(url) ? new URL(url).hostname : null;
}
