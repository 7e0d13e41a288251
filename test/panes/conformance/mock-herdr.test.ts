import { MOCK } from "../../conformance/subjects.js";
import { conform } from "../../conformance/suite.js";
import { HERDR } from "../hosts.js";

await conform(MOCK, HERDR);
