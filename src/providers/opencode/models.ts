import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import { documentsIn } from "../../os/json/printed.js";
import type { Installation, Probe } from "../shared/provider.js";
import { outputOf } from "../shared/standalone.js";
import { installedVersion, isVersion1 } from "./launch.js";

const LIST_MS = 45_000;
const TRIES = 3;

const namedSchema = z.object({ id: z.string(), providerID: z.string() });
const version1Schema = namedSchema.extend({
  capabilities: z
    .object({ input: z.object({ image: z.boolean() }) })
    .nullable()
    .catch(null),
});
const version2Schema = z.object({
  data: z.array(namedSchema.extend({ capabilities: z.object({ input: z.array(z.string()) }) })),
});

/** Whether each model, as `provider/model`, takes images. Null if it gave no list. */
type ImageSupport = Map<string, boolean> | null;

export async function probe(installation: Installation): Promise<Partial<Probe>> {
  const version = await installedVersion(installation);
  const imageSupport = version === null ? null : await listModels(installation, version);
  return {
    version,
    models: imageSupport && [...imageSupport.keys()].map((id) => ({ id, default: false, efforts: [] })),
  };
}

/** False unless its list of models says that this one takes images, since it otherwise sends a line of text instead. */
export async function seesImages(
  installation: Installation,
  { version, model }: { version: string | null; model: string | null },
): Promise<boolean> {
  const imageSupport = await listModels(installation, version);
  if (imageSupport) return imageSupport.get(model ?? "") === true;
  throw new OrcrError(
    "agent_failed",
    "opencode didn't list its models, so it is unknown whether this one takes images.",
    {
      hint: "Try again when the machine is less busy.",
      retryable: true,
    },
  );
}

/** It reads JSON, since in a plain list a wrapper's words can't be told from a model's name. */
async function listModels(installation: Installation, version: string | null): Promise<ImageSupport> {
  // On a busy machine version 2 gives up on its own start.
  for (let tries = 0; tries < TRIES; tries++) {
    const imageSupport = await (isVersion1(version) ? ofVersion1(installation) : ofVersion2(installation));
    if (imageSupport) return imageSupport;
  }
  return null;
}

async function ofVersion1(installation: Installation): Promise<ImageSupport> {
  const models = documentsIn(await outputOf(installation, ["models", "--verbose"], LIST_MS), version1Schema);
  if (models.length === 0) return null;
  return new Map(models.map((one) => [`${one.providerID}/${one.id}`, one.capabilities?.input.image === true]));
}

async function ofVersion2(installation: Installation): Promise<ImageSupport> {
  // It would otherwise start the service that all of the user's clients share.
  const listed = await outputOf(installation, ["api", "--standalone", "get", "/api/model"], LIST_MS);
  const models = documentsIn(listed, version2Schema)[0]?.data;
  if (!models) return null;
  return new Map(models.map((one) => [`${one.providerID}/${one.id}`, one.capabilities.input.includes("image")]));
}
