import { describe } from "vitest";
import { CODEX } from "../../conformance/subjects.js";
import { conform } from "../../conformance/suite.js";
import { FULL } from "../../support/full.js";
import { TMUX } from "../hosts.js";

describe.runIf(FULL)("with CONFORMANCE=full", () => conform(CODEX, TMUX));
