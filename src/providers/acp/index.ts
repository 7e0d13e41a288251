import type { Provider } from "../shared/provider.js";
import type { AcpAgent, Adapter } from "./adapter.js";

/** A provider's plain data, and where it departs from the protocol's defaults. */
export interface AcpSpec extends Omit<Provider, "open" | "openTranscript" | "fork" | "probe" | "whyNoSandbox"> {
  adapter(): Promise<Adapter>;
}

/** The paths of these names in an agent's own folder, in each place where that may be. */
export function inFolders(folders: string[], names: string[]): string[] {
  return folders.flatMap((folder) => names.map((name) => `${folder}/${name}`));
}

/** Makes a provider of an agent that speaks the Agent Client Protocol on stdio. */
export function acpProvider({ adapter, ...data }: AcpSpec): Provider {
  const agent = async (): Promise<AcpAgent> => ({ name: data.name, adapter: await adapter() });
  return {
    transfer: async () => (await import("./transfer.js")).transferByLoading(await agent()),
    ...data,
    whyNoSandbox: () => ({
      message: "the protocol that it speaks has none",
      hint: "Use claude or codex, or pass --permissions edit to approve each command, or bypass.",
    }),
    open: async (launch) => (await import("./session.js")).openSession(await agent(), launch),
    openTranscript: async (source) => (await import("./standalone.js")).openTranscript(await agent(), source),
    fork: async (source) => (await import("./standalone.js")).fork(await agent(), source),
    probe: async (installation) => (await import("./standalone.js")).probe(await agent(), installation),
  };
}

/** The provider behind `providers.<name>.acp` in config, of which only the protocol is known. */
export function customAcpProvider(name: string, argv: string[]): Provider {
  return acpProvider({
    name,
    command: argv,
    installHint: `Install ${argv[0]}, or correct providers.${name}.acp in the config.`,
    loginHint: `Log in with ${argv[0]}'s own command, or export its key.`,
    testedVersions: [],
    headless: {
      capabilities: ["resume", "interrupt", "raw", "transcript", "adopt", "deltas"],
      permissions: ["bypass"],
    },
    caveats: [
      "Only bypass is offered, because the protocol doesn't oblige an agent to ask before it acts.",
      "Resuming and logs need an agent that advertises session/load; any other is refused before it gets a prompt.",
    ],
    markers: null,
    homeVariables: [],
    files: { project: [], user: [], logins: [] },
    adapter: async () => ({}),
  });
}
