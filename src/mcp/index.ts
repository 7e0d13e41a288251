import type { Call } from "../agents/call.js";

export async function show(_call: Call, _options: { pattern?: string }): Promise<void> {}
