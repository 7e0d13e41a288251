// Generated from the files in this folder by `npm run generate`.

export const VERBS = {
  "agent answer": () => import("./agent/answer.js"),
  "agent ask": () => import("./agent/ask.js"),
  "agent fork": () => import("./agent/fork.js"),
  "agent inspect": () => import("./agent/inspect.js"),
  "agent interrupt": () => import("./agent/interrupt.js"),
  "agent kill": () => import("./agent/kill.js"),
  "agent logs": () => import("./agent/logs.js"),
  "agent ls": () => import("./agent/ls.js"),
  "agent mode": () => import("./agent/mode.js"),
  "agent resume": () => import("./agent/resume.js"),
  "agent rm": () => import("./agent/rm.js"),
  "agent run": () => import("./agent/run.js"),
  "agent send": () => import("./agent/send.js"),
  "agent wait": () => import("./agent/wait.js"),
  completion: () => import("./completion.js"),
  contract: () => import("./contract.js"),
  events: () => import("./events.js"),
  inbox: () => import("./inbox.js"),
  mcp: () => import("./mcp.js"),
  providers: () => import("./providers.js"),
  prune: () => import("./prune.js"),
  "server status": () => import("./server/status.js"),
  skill: () => import("./skill.js"),
  "skill install": () => import("./skill/install.js"),
  status: () => import("./status.js"),
  tick: () => import("./tick.js"),
  top: () => import("./top.js"),
  trace: () => import("./trace.js"),
};

export type VerbName = keyof typeof VERBS;
