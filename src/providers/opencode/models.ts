import { z } from "zod/v3";
import { parseJson } from "../../os/json.js";
import type { Installation } from "../shared/provider.js";
import { outputOf } from "../shared/standalone.js";

const LIST_MS = 45_000;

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
  if (version?.startsWith("1.")) {
    // Each model is its name on a line, and then its JSON.
    const listed = await outputOf(installation, ["models", model?.split("/")[0] ?? "", "--verbose"], LIST_MS);
    const entry = listed.split(/(?<=^\})\n/m).find((text) => text.startsWith(`${model}\n`)) ?? "";
    return version1Schema.safeParse(parseJson(entry.slice(entry.indexOf("\n")))).data?.capabilities.input.image ?? true;
  }
  const listed = await outputOf(installation, ["api", "--standalone", "get", "/api/model"], LIST_MS);
  const entry = version2Schema
    .safeParse(parseJson(listed))
    .data?.data.find((one) => `${one.providerID}/${one.id}` === model);
  return entry?.capabilities.input.includes("image") ?? true;
}
