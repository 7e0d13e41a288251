import { CLAUDE, MOCK } from "../conformance/subjects.js";
import { HOSTS } from "./hosts.js";
import { checkTyping } from "./typing.js";

for (const host of HOSTS) checkTyping(MOCK, host);
for (const host of HOSTS) checkTyping(CLAUDE, host);
