import { reviewPane } from "../../services/panes/review.js";
import { untilSnapshotTaken } from "../../services/snapshots/folders.js";
import { runDetached } from "../shared/worker.js";

// An agent's pane starts this while no runner is reading it: a person has typed a prompt, or the TUI has exited.
runDetached(async (runtime, agentId) => {
  reviewPane(runtime, agentId);
  // The TUI holds the prompt back until this exits, and so its tools can't run ahead of the snapshot.
  await untilSnapshotTaken(runtime, agentId);
});
