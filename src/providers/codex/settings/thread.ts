import { z } from "zod/v3";
import { OrcrError } from "../../../contract/errors.js";
import type { Image, Message } from "../../../contract/session.js";
import type { Launch } from "../../shared/session.js";
import { type AppServer, CallRefused } from "../protocol/app-server.js";
import { openedSchema } from "../protocol/notifications.js";
import { threadSettings, userConfigSchema } from "./overrides.js";
import { prepareProfile, requireProfile } from "./permission-profile.js";
import { isStrictSchema } from "./strict-schema.js";
import { hookTrust, listHooks, trustsProjectHooks } from "./trust.js";

export interface Thread {
  id: string;
  model: string;
  serviceTier: string | null;
  /** The rollout, which a new thread has yet to write. */
  path: string | null;
}

const MAX_INPUT_CHARS = 2 ** 20;

/** Codex lowers these to the model's largest window. At the usual one it would summarise an oversized prompt. */
const LARGEST_CONTEXT = { model_context_window: 1e9, model_auto_compact_token_limit: 1e9 };

/** Whether turn/start and turn/steer would refuse the text. */
export function isOversized(text: string): boolean {
  return text.length > MAX_INPUT_CHARS;
}

/** Starts or resumes the launch's thread, ready for `prompt`. All that doesn't depend on that is done while it is awaited. */
export async function openThread(server: AppServer, launch: Launch, prompt: Promise<string>): Promise<Thread> {
  const { session } = launch;
  const profile = prepareProfile(launch);
  await server.initialize();
  const cwd = launch.loadsProject ? launch.cwd : null;
  const user = z.object({ config: userConfigSchema }).parse(await server.call("config/read", { cwd }));
  const settings = threadSettings(launch, user.config, profile, {
    ...(trustsProjectHooks(launch) && { "hooks.state": hookTrust(launch, await listHooks(server, launch)) }),
    ...(isOversized(await prompt) && LARGEST_CONTEXT),
  });
  // Given a cwd, thread/start would record trust in the user's config.toml. Without one it uses its process's.
  const opened = await (session.mode === "new"
    ? server.call("thread/start", settings)
    : reopen(server, "resume", session.id, { ...settings, cwd: launch.cwd }));
  await requireProfile(server, launch, opened);
  const { thread, model, serviceTier = null } = openedSchema.parse(opened);

  if (session.mode === "resume" && thread.id !== session.id) throw gone(session.id, `it opened ${thread.id} instead`);
  if (isNewTask(launch)) await server.call("thread/name/set", { threadId: thread.id, name: launch.label });
  return { id: thread.id, path: thread.path, model, serviceTier };
}

export function isNewTask({ session, surface }: Launch): boolean {
  return session.mode === "new" && surface === "task";
}

/** Starts a turn on the message, or with no new input if it is null. */
export async function startTurn(
  server: AppServer,
  thread: Thread,
  { outputSchema }: Launch,
  message: Message | null,
): Promise<void> {
  const strict = outputSchema !== null && isStrictSchema(outputSchema);
  if (outputSchema !== null && !strict) {
    const demand = "Your final message of this turn must be only a JSON value, with no code fence, that matches";
    const text = `${demand} this JSON Schema:\n${JSON.stringify(outputSchema)}`;
    await inject(server, thread, "developer", { text, images: [] });
  }
  await server.call("turn/start", {
    threadId: thread.id,
    input: message ? inputOf(message) : [],
    clientUserMessageId: message?.id,
    outputSchema: strict ? outputSchema : null,
  });
}

/** The `input` of turn/start and turn/steer. */
export function inputOf({ text, images }: Message): object[] {
  return [...images.map((image) => ({ type: "image", url: dataUrl(image) })), { type: "text", text }];
}

function dataUrl({ mediaType, base64 }: Image): string {
  return `data:${mediaType};base64,${base64}`;
}

/** Adds a message of any size to the history that the model sees. */
export async function inject(
  server: AppServer,
  thread: Thread,
  role: "user" | "developer",
  { text, images }: Pick<Message, "text" | "images">,
): Promise<void> {
  const pictures = images.map((image) => ({ type: "input_image", image_url: dataUrl(image) }));
  const items = [{ type: "message", role, content: [...pictures, { type: "input_text", text }] }];
  await server.call("thread/inject_items", { threadId: thread.id, items });
}

export async function reopen(
  server: AppServer,
  how: "resume" | "fork",
  id: string,
  settings: object,
): Promise<unknown> {
  try {
    return await server.call(`thread/${how}`, { ...settings, threadId: id, excludeTurns: true });
  } catch (thrown) {
    if (!(thrown instanceof CallRefused)) throw thrown;
    if (thrown.message.includes("active writer")) throw openElsewhere(id);
    const missing = /rollout|invalid (session|thread) id|is archived|thread.* not found|failed to read thread/i;
    throw missing.test(thrown.message) ? gone(id, thrown.message) : thrown;
  }
}

export function openElsewhere(id: string): OrcrError {
  return new OrcrError("invalid_state", `Another Codex client has thread ${id} open.`, {
    hint: "Close the thread there, then resume with --recover; or fork the agent.",
    retryable: true,
    details: { session_id: id },
  });
}

export function gone(id: string, reason: string): OrcrError {
  return new OrcrError("continuity_unverified", `codex can't continue thread ${id}: ${reason}`, {
    hint: "Restore the thread under CODEX_HOME, or start a new agent.",
    details: { session_id: id },
  });
}
