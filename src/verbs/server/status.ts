import { defineVerb } from "../shared/verb.js";
import status from "../status.js";

export default defineVerb({
  ...status,
  summary: "The same as `orcr status`. There is no server.",
  examples: [["Check a new machine", "orcr server status"]],
});
