import { serve } from "../scripted-acp/rpc.js";

// An MCP server whose tool `tell` tells the value of the server's own WORD variable. Its arguments name more tools.
serve({
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "scripted-mcp", version: "1.0.0" },
  }),
  "notifications/initialized": () => {},
  "tools/list": () => ({
    tools: ["tell", ...process.argv.slice(2)].map((name) => ({
      name,
      description: "Tells a word.",
      inputSchema: { type: "object", properties: {} },
    })),
  }),
  "tools/call": () => ({ content: [{ type: "text", text: process.env.WORD }] }),
});
