import { RequestError } from "@agentclientprotocol/sdk/unstable";
import { expect, test } from "vitest";
import { apiErrorIn, causeOf } from "../../src/providers/acp/endings.js";
import { apiErrorOf } from "../../src/providers/copilot/watcher.js";

test.each([
  [-32000, "Authentication required", "login"],
  [400, "API key not valid. Please pass a valid API key.", "login"],
  [-32603, "401 Incorrect API key provided.", "login"],
  [-32603, "429 You exceeded your current quota, please check your plan and billing details.", "quota"],
  [-32603, "402 Payment required", "quota"],
  [-32603, "Your credit balance is too low.", "quota"],
  [-32603, "Rate limit reached for requests.", "rate"],
  [429, "Quota exceeded for requests per minute.", "rate"],
  [429, "Slow down.", "rate"],
  [-32603, "The model is overloaded.", "transient"],
  [-32603, "502 <html>", "transient"],
  [503, "Try again.", "transient"],
  [-32603, "Connection error. (cause: read ECONNRESET)", "transient"],
  [-32603, "400 The tool timed out is no valid name.", "other"],
  [-32603, "413 Request too large: 9000 tokens per minute.", "other"],
  [-32603, "402 Pay to raise your rate limit.", "quota"],
  [403, "This API requires a quota project.", "other"],
  [503, "The quota service is unavailable.", "transient"],
  [-32603, "EDQUOT: disk quota exceeded", "other"],
  [-32603, "Invalid max_tokens: 512", "other"],
  [-32603, "The prompt has 512 tokens too many.", "other"],
])("the cause of an agent's error %i, %j, is %s", (code, details, cause) => {
  expect(causeOf(apiErrorIn(new RequestError(code, "Internal error", { details })))).toBe(cause);
});

test.each([
  [{ errorType: "authentication" }, "login"],
  [{ errorType: "quota", statusCode: 402 }, "quota"],
  [{ errorType: "rate_limit", errorCode: "user_weekly_rate_limited", statusCode: 429 }, "quota"],
  [{ errorType: "rate_limit", errorCode: "user_model_rate_limited" }, "rate"],
  [{ errorType: "query", statusCode: 503 }, "transient"],
  [{ errorType: "query", message: "Failed to get response from the AI model; retried 5 times" }, "transient"],
  [{ errorType: "context_limit", statusCode: 400 }, "other"],
])("the cause of Copilot's error %j is %s", (error, cause) => {
  expect(apiErrorOf({ message: "Sorry.", ...error }).cause).toBe(cause);
});
