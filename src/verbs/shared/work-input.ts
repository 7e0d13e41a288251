import { count, text } from "./inputs.js";

export const workItemId = count.describe("The item's id, from `work add` or `work ls`.");
export const workTitle = text.max(500).regex(/\S/, "expected some text");
export const workNote = text.max(10_000);
