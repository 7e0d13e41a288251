import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import { parseJson } from "../../os/json.js";
import type { Installation } from "../shared/provider.js";
import { outputOf } from "../shared/standalone.js";

const LIST_MS = 45_000;
const TRIES = 3;

const version1Schema = z.object({ capabilities: z.object({ input: z.object({ image: z.boolean() }) }) });
const version2Schema = z.object({
  data: z.array(
    z.object({ id: z.string(), providerID: z.string(), capabilities: z.object({ input: z.array(z.string()) }) }),
  ),
});

/** False if its list of models says that this one takes no images, since it then sends a line of text in their place. */
export async function seesImages(
  installation: Installation,
  { version, model }: { version: string | null; model: string | null },
): Promise<boolean> {
  const lookUp = version?.startsWith("1.") ? inVersion1 : inVersion2;
  // On a busy machine version 2 gives up on its own start.
  for (let tries = 0; tries < TRIES; tries++) {
    const sees = await lookUp(installation, model ?? "");
    if (sees !== undefined) return sees;
  }
  throw new OrcrError("unsupported", `opencode didn't say whether ${model ?? "its model"} takes images.`, {
    hint: "Try again, or use another provider.",
  });
}

async function inVersion1(installation: Installation, model: string): Promise<boolean | undefined> {
  // Each model is its name on a line, and then its JSON.
  const listed = await outputOf(installation, ["models", model.replace(/\/.*/, ""), "--verbose"], LIST_MS);
  const entry = listed.split(/(?<=^\})\n/m).find((text) => text.startsWith(`${model}\n`)) ?? "";
  return version1Schema.safeParse(parseJson(entry.slice(model.length))).data?.capabilities.input.image;
}

async function inVersion2(installation: Installation, model: string): Promise<boolean | undefined> {
  const listed = await outputOf(installation, ["api", "--standalone", "get", "/api/model"], LIST_MS);
  const models = version2Schema.safeParse(parseJson(listed)).data?.data;
  return models?.find(({ providerID, id }) => `${providerID}/${id}` === model)?.capabilities.input.includes("image");
}
