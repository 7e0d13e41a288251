import { reviewPane } from "../../services/panes/review.js";
import { runDetached } from "../shared/worker.js";

// An agent's pane starts this while no runner is reading it: a person has typed a prompt, or the TUI has exited.
runDetached(reviewPane);
