import { CAPABILITIES, type Capability, PERMISSIONS } from "../../contract/vocabulary.js";
import { ownProgram } from "../../os/processes/programs.js";
import type { Provider } from "../shared/provider.js";

const LACKING: Capability[] = ["task_surface", "mcp"];

export const mock: Provider = {
  name: "mock",
  get command() {
    return ownProgram("mock");
  },
  installHint: "Reinstall orcr; the mock is part of it.",
  loginHint: "The mock needs no login: its prompt asked for this.",
  testedVersions: [],
  headless: { capabilities: without(LACKING), permissions: PERMISSIONS },
  pane: {
    capabilities: without([...LACKING, "raw", "native_schema", "image", "deltas"]),
    permissions: PERMISSIONS,
    tui: async () => (await import("./tui/index.js")).tui,
  },
  caveats: [
    "Not a model: it answers with its prompt, except for lines that script it, and its token counts are made up.",
    "Permissions hold for @write only. @sh is never sandboxed.",
  ],
  markers: null,
  homeVariables: [],
  files: { project: [], user: [], logins: [] },
  whyNoSandbox: () => ({ message: "it is a mock", hint: "Use claude or codex." }),
  shellIsUnconfined: true,
  open: async (launch) => new (await import("./session.js")).MockSession(launch),
  openTranscript: async (source) => (await import("./agent/transcript.js")).openMockTranscript(source),
  fork: async (source, dataDir) => (await import("./agent/transcript.js")).forkMockTranscript(source, dataDir),
  transfer: async () => (await import("./transfer.js")).transfer,
  probe: async () => ({ version: null, loggedIn: true, models: null, efforts: null }),
};

function without(lacking: Capability[]): Capability[] {
  return (Object.keys(CAPABILITIES) as Capability[]).filter((capability) => !lacking.includes(capability));
}
