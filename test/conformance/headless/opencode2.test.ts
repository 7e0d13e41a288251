import { describe } from "vitest";
import { FULL } from "../../support/full.js";
import { OPENCODE_2 } from "../subjects.js";
import { conform } from "../suite.js";
import { HEADLESS } from "../trial.js";

describe.runIf(FULL)("with CONFORMANCE=full", () => conform(OPENCODE_2, HEADLESS));
