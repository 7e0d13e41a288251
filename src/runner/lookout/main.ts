import { reviewPane } from "../../agents/panes/review.js";
import { Runtime } from "../../agents/runtime.js";
import { transition } from "../../agents/transition.js";
import { processEnvironment } from "../../os/environment.js";

// Run from an agent's pane while no runner is reading it: a person has typed a prompt, or the TUI has exited.
transition(new Runtime(processEnvironment(), { whileLocked() {} }), (tx) => reviewPane(tx, process.argv[2] ?? ""));
