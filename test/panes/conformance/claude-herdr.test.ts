import { CLAUDE } from "../../conformance/subjects.js";
import { conform } from "../../conformance/suite.js";
import { HERDRS } from "../hosts.js";

for (const host of HERDRS) await conform(CLAUDE, host);
