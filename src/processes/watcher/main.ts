import { reviewPane } from "../../core/attempts/panes.js";
import { processEnvironment } from "../../os/environment.js";
import { transition } from "../../services/runtime/dispatch.js";
import { Runtime } from "../../services/runtime/runtime.js";

// Run from an agent's pane while no runner is reading it: a person has typed a prompt, or the TUI has exited.
transition(new Runtime(processEnvironment(), { whileLocked() {} }), (tx) => reviewPane(tx, process.argv[2] ?? ""));
