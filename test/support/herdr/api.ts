import { z } from "zod/v3";
import { zodToJsonSchema } from "zod-to-json-schema";
import { PROTOCOL, type Switches } from "./places.js";

const text = z.string();
const maybe = text.nullish();
const env = z.record(text).optional();
const focus = z.boolean().optional();
const none = z.object({});
const target = z.object({ pane_id: text });

/** The methods that the stand-in has. It shares nothing with the driver's table, so that each can catch the other out. */
export const PARAMS = {
  ping: none,
  "server.stop": none,
  "session.snapshot": none,
  "workspace.list": none,
  "workspace.create": z.object({ label: maybe, cwd: maybe, env, focus }),
  "tab.list": none,
  "layout.apply": z.object({
    workspace_id: maybe,
    tab_id: maybe,
    tab_label: maybe,
    focus,
    root: z.object({ type: z.literal("pane"), label: maybe, cwd: maybe, command: z.array(text).nullish(), env }),
  }),
  "pane.list": none,
  "pane.get": target,
  "pane.close": target,
  "pane.rename": target.extend({ label: maybe }),
  "pane.zoom": target,
  "pane.read": target.extend({ source: z.enum(["visible", "recent", "recent_unwrapped", "detection"]) }),
  "pane.send_text": target.extend({ text }),
  "pane.send_keys": target.extend({ keys: z.array(text) }),
  "pane.send_input": target.extend({ text: text.optional(), keys: z.array(text).optional() }),
  "pane.move": target.extend({
    focus,
    destination: z.union([
      z.object({ type: z.literal("new_tab"), workspace_id: maybe, label: maybe }),
      z.object({ type: z.literal("new_workspace"), label: maybe, tab_label: maybe }),
    ]),
  }),
  "pane.report_agent": target.extend({
    source: text,
    agent: text,
    state: z.enum(["idle", "working", "blocked", "unknown"]),
  }),
  "pane.report_agent_session": target.extend({ source: text, agent: text, agent_session_id: maybe }),
  "notification.show": z.object({ title: text, body: maybe, sound: z.enum(["none", "done", "request"]).optional() }),
};

export type Method = keyof typeof PARAMS;

const workspaces = z.array(z.object({ workspace_id: text, label: text }));
const rect = z.object({ width: z.number(), height: z.number() });
const layouts = z.array(z.object({ panes: z.array(z.object({ rect })) }));
const pane = z.object({
  pane_id: text,
  terminal_id: text,
  workspace_id: text,
  tab_id: text,
  agent_status: text,
  label: maybe,
  cwd: maybe,
  agent: maybe,
  agent_session: z.object({ source: text, agent: text, kind: text, value: text }).nullish(),
});

/** The main fields of the main results, for `api schema` alone. */
const RESULTS = {
  ok: {},
  pong: { version: text, protocol: z.number() },
  session_snapshot: { snapshot: z.object({ workspaces, panes: z.array(pane), layouts }) },
  workspace_list: { workspaces },
  workspace_created: { root_pane: pane },
  layout_apply: { layout: z.object({ workspace_id: text, tab_id: text, focused_pane_id: text }) },
  pane_info: { pane },
  pane_read: { read: z.object({ text }) },
  pane_move: { move_result: z.object({ changed: z.boolean(), pane }) },
  notification_show: { shown: z.boolean(), reason: text },
};

export function apiSchema({ protocol = PROTOCOL, dropFromSchema = [] }: Switches) {
  const object = (fields: z.ZodRawShape) => zodToJsonSchema(z.object(fields), { $refStrategy: "none" });
  const requests = Object.entries(PARAMS)
    .filter(([method]) => !dropFromSchema.includes(method))
    .map(([method, params]) => object({ method: z.literal(method), params }));
  const results = Object.entries(RESULTS).map(([type, fields]) => object({ type: z.literal(type), ...fields }));
  return {
    protocol,
    schemas: { request: { oneOf: requests }, success_response: { properties: { result: { oneOf: results } } } },
  };
}
