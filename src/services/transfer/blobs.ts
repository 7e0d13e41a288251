import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Version } from "../../contract/changes.js";
import { LIMITS } from "../../contract/limits.js";
import { formatOf } from "../../git/snapshots/objects.js";
import { exportTooLarge } from "../../providers/shared/transfer.js";
import type { Runtime } from "../runtime/runtime.js";
import { objectsFor } from "../snapshots/objects.js";
import { type ExportedAgent, versionsIn } from "./file.js";

// The bytes of the files that an agent changed, between orcr's own objects and an export.

type Turns = Parameters<typeof versionsIn>[0];

export async function readBlobs(runtime: Runtime, agentId: string, turns: Turns): Promise<ExportedAgent["blobs"]> {
  const blobs: ExportedAgent["blobs"] = {};
  let bytes = 0;
  for (const versions of blobsByFormat(turns)) {
    using objects = objectsFor(runtime, agentId, [], { format: formatOf(versions) });
    const folder = await objects.writeOut(versions);
    for (const [at, { oid }] of versions.entries()) {
      const file = join(folder, String(at));
      bytes += statSync(file).size;
      if (bytes > LIMITS.export_bytes) throw exportTooLarge("what one agent changed");
      blobs[oid] = readFileSync(file, "base64");
    }
  }
  return blobs;
}

export async function keepBlobs(runtime: Runtime, { id, turns, blobs }: ExportedAgent): Promise<void> {
  for (const versions of blobsByFormat(turns)) {
    using objects = objectsFor(runtime, id, [], { format: formatOf(versions) });
    const files = versions.map(({ oid }) => Buffer.from(blobs[oid] ?? "", "base64"));
    const bytes = files.reduce((all, { length }) => all + length, 0);
    await objects.addBlobs(
      files.map((file) => ({ size: file.length, pieces: [file] })),
      bytes,
    );
    await objects.copyTo(runtime.home.changesDir(id), versions);
  }
}

/** Each blob once, as a plain file. An agent has both formats if its folder became a SHA-256 repository between turns. */
function blobsByFormat(turns: Turns): Version[][] {
  const ids = [...new Set(versionsIn(turns).map(({ oid }) => oid))];
  const lists = [40, 64].map((digits) => ids.filter(({ length }) => length === digits));
  return lists.filter(({ length }) => length > 0).map((list) => list.map((oid) => ({ mode: "100644", oid })));
}
