import { serve } from "../scripted-acp/rpc.js";

// An MCP server with one tool, which tells the value of the server's own WORD variable.
serve({
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "scripted-mcp", version: "1.0.0" },
  }),
  "notifications/initialized": () => {},
  "tools/list": () => ({
    tools: [{ name: "tell", description: "Tells a word.", inputSchema: { type: "object", properties: {} } }],
  }),
  "tools/call": () => ({ content: [{ type: "text", text: process.env.WORD }] }),
});
