import { CLAUDE, MOCK } from "../conformance/subjects.js";
import { FULL, HERDRS, HOSTS, TMUX } from "./hosts.js";
import { checkTyping } from "./typing.js";

for (const host of HOSTS) checkTyping(MOCK, host);
for (const host of [TMUX, ...(FULL ? HERDRS : [])]) checkTyping(CLAUDE, host);
