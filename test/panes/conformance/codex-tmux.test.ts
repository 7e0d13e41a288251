import { CODEX } from "../../conformance/subjects.js";
import { conform } from "../../conformance/suite.js";
import { TMUX } from "../hosts.js";

await conform(CODEX, TMUX);
