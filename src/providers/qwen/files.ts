/** What it loads from a project that it trusts. */
export const PROJECT_SETTINGS = [".qwen", ".agents", ".mcp.json"];
