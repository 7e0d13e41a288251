import { OrcrError } from "../../contract/errors.js";
import type { Image } from "../../contract/session.js";
import { sha256 } from "../../os/hash.js";
import { readTextFile } from "../../os/text.js";
import type { StoredImage } from "../../store/images.js";
import { userPath } from "./user-files.js";
import type { Context } from "./verb.js";

/** For the pictures of one prompt together. In base64 they then fit the 32 MB that a model's API takes. */
const MAX_BYTES = 20 * 2 ** 20;

/** The formats that every model's API takes, by how a file of each begins. */
const FORMATS: [Image["mediaType"], RegExp][] = [
  ["image/png", /^\x89PNG\r\n/],
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/gif", /^GIF8[79]a/],
  ["image/webp", /^RIFF.{4}WEBP/s],
];

/** Reads the files of `--image` now, since the turn may start after they have changed or gone. */
export async function readImages(files: string[], context: Context): Promise<StoredImage[]> {
  const read = context.readFile ?? readTextFile;
  const images: StoredImage[] = [];
  let bytes = 0;
  for (const file of files) {
    const source = { name: `the image ${file}`, maxBytes: MAX_BYTES, signal: context.signal, base64: true };
    const base64 = await read(userPath(file, context), source);
    const start = Buffer.from(base64.slice(0, 16), "base64").toString("latin1");
    const [mediaType] = FORMATS.find(([, signature]) => signature.test(start)) ?? [];
    if (!mediaType) {
      const hint = "Convert it to one of those. For any other file, name its path in the prompt.";
      throw new OrcrError("invalid_input", `${file} is not a PNG, JPEG, GIF or WebP image.`, { hint });
    }
    bytes += Buffer.byteLength(base64, "base64");
    if (bytes > MAX_BYTES) {
      throw new OrcrError("invalid_input", `The images are over ${MAX_BYTES} bytes together.`, {
        hint: "Give fewer, or scale them down.",
        details: { max_bytes: MAX_BYTES },
      });
    }
    images.push({ id: sha256(base64), mediaType, base64 });
  }
  return images;
}
