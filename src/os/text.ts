import { createReadStream } from "node:fs";
import { addAbortSignal, type Readable } from "node:stream";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { type ErrorCode, messageOf, OrcrError, systemCode } from "../contract/errors.js";
import { ignoreErrors } from "./ignore-errors.js";

/** ASCII in UTF-16 is also valid UTF-8, with a NUL for every other byte. Fewer pairs may be a list of short names. */
const UNMARKED_UTF16 = /^(?:(?:[^\0]\0){4,}|(?:\0[^\0]){4,})$/;

export interface TextSource {
  /** How errors name it, such as "the prompt file notes.md". */
  name: string;
  maxBytes: number;
  signal?: AbortSignal;
  code?: ErrorCode;
  /** Gives the bytes in base64, for a file that is not text. */
  base64?: boolean;
  /** Replaces any byte that is not text with U+FFFD, where it would refuse the file. */
  lossy?: boolean;
}

/** Reads a user's file, which may be a pipe: UTF-8, or UTF-16 with a byte order mark. */
export function readTextFile(path: string, source: TextSource): Promise<string> {
  return readText(createReadStream(path), source);
}

export async function readText(stream: Readable, source: TextSource): Promise<string> {
  const { name, maxBytes, signal, code = "invalid_input" } = source;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (signal ? addAbortSignal(signal, stream) : stream) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) break;
    }
  } catch (thrown) {
    signal?.throwIfAborted();
    if (systemCode(thrown) === "EISDIR")
      throw new OrcrError(code, `Can't read ${name}: it is a folder.`, { hint: "Name a file." });
    throw new OrcrError(code, `Can't read ${name}: ${messageOf(thrown)}`, { hint: "Check its path and its mode." });
  }
  if (size > maxBytes) {
    throw new OrcrError(code, `Can't use ${name}: it is over ${maxBytes} bytes.`, {
      hint: "Make it smaller. An agent can read large material from a file by itself.",
      details: { max_bytes: maxBytes },
    });
  }
  if (source.base64) return Buffer.concat(chunks).toString("base64");
  const bytes = Buffer.concat(chunks);
  const isUnmarked = UNMARKED_UTF16.test(bytes.toString("latin1", 0, 64));
  const text = isUnmarked && !source.lossy ? undefined : ignoreErrors(() => decodeText(bytes, source));
  if (text !== undefined) return text;
  const problem = isUnmarked ? "looks like UTF-16 with no byte order mark" : "is not UTF-8 text";
  throw new OrcrError(code, `Can't read ${name}: it ${problem}.`, { hint: "Save it as UTF-8." });
}

/** Unless `lossy`, it throws on anything but UTF-8, or UTF-16 with a byte order mark. */
export function decodeText(bytes: Buffer, { lossy = false } = {}): string {
  return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: !lossy }).decode(bytes);
}
