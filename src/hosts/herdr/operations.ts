import { z } from "zod/v3";

/** herdr raises this number for every change to its own TUI's protocol too, so any higher one is accepted. */
export const MINIMUM_PROTOCOL = 19;

const text = z.string();
const nothing = z.object({});
const onPane = z.object({ pane_id: text });
const unfocused = z.object({ focus: z.boolean() });
const workspaces = z.array(z.object({ workspace_id: text, label: text }));
const size = z.object({ width: z.number(), height: z.number() });
const layouts = z.array(z.object({ panes: z.array(z.object({ rect: size })) }));

const paneInfo = z.object({
  pane_id: text,
  terminal_id: text,
  workspace_id: text,
  label: text.nullish(),
  cwd: text.nullish(),
  agent: text.nullish(),
  agent_status: text,
  agent_session: z.object({ kind: text, value: text }).nullish(),
});

/**
 * All that orcr asks of herdr's socket. `params` and `result` have only the fields that it sends and reads: they
 * type each call, parse each reply, and are what the installed herdr's schema is compared with.
 */
export const OPERATIONS = {
  handshake: {
    method: "ping",
    params: nothing,
    resultType: "pong",
    result: z.object({ version: text, protocol: z.number() }),
  },
  list_workspaces: {
    method: "workspace.list",
    params: nothing,
    resultType: "workspace_list",
    result: z.object({ workspaces }),
  },
  list_panes: {
    method: "session.snapshot",
    params: nothing,
    resultType: "session_snapshot",
    result: z.object({ snapshot: z.object({ workspaces, panes: z.array(paneInfo), layouts }) }),
  },
  create_workspace: {
    method: "workspace.create",
    params: unfocused.extend({ label: text, cwd: text }),
    resultType: "workspace_created",
    result: z.object({ root_pane: z.object({ pane_id: text, tab_id: text }) }),
  },
  create_pane: {
    method: "layout.apply",
    params: unfocused.extend({
      workspace_id: text.optional(),
      tab_id: text.optional(),
      tab_label: text,
      root: z.object({ type: z.literal("pane"), label: text, cwd: text, command: z.array(text) }),
    }),
    resultType: "layout_apply",
    result: z.object({ layout: z.object({ focused_pane_id: text }) }),
  },
  move_pane: {
    method: "pane.move",
    params: onPane.merge(unfocused).extend({
      destination: z.union([
        z.object({ type: z.literal("new_tab"), workspace_id: text, label: text.nullable() }),
        z.object({ type: z.literal("new_workspace"), label: text, tab_label: text.nullable() }),
      ]),
    }),
    resultType: "pane_move",
    result: z.object({ move_result: z.object({ changed: z.boolean(), pane: paneInfo }) }),
  },
  close_pane: {
    method: "pane.close",
    params: onPane,
    resultType: "ok",
    result: nothing,
  },
  send_input: {
    method: "pane.send_input",
    params: onPane.extend({ text: text.optional(), keys: z.array(text) }),
    resultType: "ok",
    result: nothing,
  },
  read_screen: {
    method: "pane.read",
    // The live screen. `visible` follows a person's scrolling, and `recent` may scroll an agent for many seconds.
    params: onPane.extend({ source: z.literal("detection") }),
    resultType: "pane_read",
    result: z.object({ read: z.object({ text }) }),
  },
  notify: {
    method: "notification.show",
    params: z.object({ title: text, body: text, sound: z.literal("request") }),
    resultType: "notification_show",
    result: nothing,
  },
  stop_session: {
    method: "server.stop",
    params: nothing,
    resultType: "ok",
    result: nothing,
  },
} as const;

export type Operation = keyof typeof OPERATIONS;
export type Params<Name extends Operation> = z.infer<(typeof OPERATIONS)[Name]["params"]>;
export type Result<Name extends Operation> = z.infer<(typeof OPERATIONS)[Name]["result"]>;
export type PaneInfo = z.infer<typeof paneInfo>;
export type Size = z.infer<typeof size>;

/** The table as JSON, to be published. */
export const DRIVER_CONTRACT = {
  minimum_protocol: MINIMUM_PROTOCOL,
  operations: Object.entries(OPERATIONS).map(([operation, { method, resultType }]) => ({
    operation,
    method,
    result_type: resultType,
  })),
};
