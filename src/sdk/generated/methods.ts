// Generated from the verb table by `npm run generate`.

export const METHODS = [
  "agent answer",
  "agent ask",
  "agent fork",
  "agent inspect",
  "agent interrupt",
  "agent kill",
  "agent logs",
  "agent ls",
  "agent mode",
  "agent resume",
  "agent rm",
  "agent run",
  "agent send",
  "agent wait",
  "contract",
  "events",
  "inbox",
  "providers",
  "prune",
  "server status",
  "skill",
  "skill install",
  "status",
  "tick",
  "top",
  "trace"
] as const;

export const HANDLE_METHODS = [
  "answer",
  "fork",
  "inspect",
  "interrupt",
  "kill",
  "logs",
  "resume",
  "rm",
  "send"
] as const;
