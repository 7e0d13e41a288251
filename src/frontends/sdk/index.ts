import type * as Api from "./api.js";
import { createOrcr } from "./client.js";
import { SdkError } from "./error.js";

export { createOrcr };

export const orcr: typeof Api.orcr = createOrcr();

export const OrcrError = SdkError;

export const loopNameFrom: typeof Api.loopNameFrom = (path) => path.replace(/^\//, "").replace(/\/.*/s, "");
