import { CLAUDE, MOCK } from "../conformance/subjects.js";
import { HERDR, hostsFor, TMUX } from "./hosts.js";
import { checkTyping } from "./typing.js";

for (const host of hostsFor(HERDR)) checkTyping(MOCK, host);
for (const host of hostsFor(TMUX)) checkTyping(CLAUDE, host);
