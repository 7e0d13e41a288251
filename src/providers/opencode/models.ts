import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import { parseJson } from "../../os/json.js";
import type { Installation } from "../shared/provider.js";
import { outputOf } from "../shared/standalone.js";
import { isVersion1 } from "./launch.js";

const LIST_MS = 45_000;
const TRIES = 3;

const version1Schema = z.object({ capabilities: z.object({ input: z.object({ image: z.boolean() }) }) });
const version2Schema = z.object({
  data: z.array(
    z.object({ id: z.string(), providerID: z.string(), capabilities: z.object({ input: z.array(z.string()) }) }),
  ),
});

/** Whether each model, as `provider/model`, takes images. Null if it gave no list. */
type Sight = Map<string, boolean> | null;

/** False unless its list of models says that this one takes images, since it otherwise sends a line of text instead. */
export async function seesImages(
  installation: Installation,
  { version, model }: { version: string | null; model: string | null },
): Promise<boolean> {
  // On a busy machine version 2 gives up on its own start.
  for (let tries = 0; tries < TRIES; tries++) {
    const sight = await (isVersion1(version) ? ofVersion1(installation) : ofVersion2(installation));
    if (sight) return sight.get(model ?? "") === true;
  }
  throw new OrcrError(
    "agent_failed",
    "opencode didn't list its models, so it is unknown whether this one takes images.",
    {
      hint: "Try again when the machine is less busy.",
      retryable: true,
    },
  );
}

async function ofVersion1(installation: Installation): Promise<Sight> {
  const listed = await outputOf(installation, ["models", "--verbose"], LIST_MS);
  // Each model is its name on a line, and then its JSON.
  const entries = [...listed.matchAll(/^(\S+)\n(\{.*?^\})/gms)].map(([, name = "", json = ""]) => {
    return [name, version1Schema.safeParse(parseJson(json)).data?.capabilities.input.image === true] as const;
  });
  return entries.length > 0 ? new Map(entries) : null;
}

async function ofVersion2(installation: Installation): Promise<Sight> {
  const listed = await outputOf(installation, ["api", "--standalone", "get", "/api/model"], LIST_MS);
  const models = version2Schema.safeParse(parseJson(listed)).data?.data;
  if (!models) return null;
  return new Map(models.map((one) => [`${one.providerID}/${one.id}`, one.capabilities.input.includes("image")]));
}
