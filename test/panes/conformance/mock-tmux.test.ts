import { MOCK } from "../../conformance/subjects.js";
import { conform } from "../../conformance/suite.js";
import { TMUX } from "../hosts.js";

await conform(MOCK, TMUX);
