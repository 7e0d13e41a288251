import { describe } from "vitest";
import { CLAUDE } from "../../conformance/subjects.js";
import { conform } from "../../conformance/suite.js";
import { FULL } from "../../support/full.js";
import { HERDRS } from "../hosts.js";

describe.runIf(FULL)("with CONFORMANCE=full", async () => {
  for (const host of HERDRS) await conform(CLAUDE, host);
});
