import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { createWorld, type World, type WorldOptions } from "../support/world.js";

/** Each provider that has a sandbox, on each real host. */
export const SITES = ["claude", "codex"].flatMap((provider) =>
  ["headless", "tmux"].map((host) => ({ provider, host })),
);

export type Site = (typeof SITES)[number];

/** A new user's machine, with a repository in the cwd that no provider has been told to trust. */
export async function setUp({ provider, host }: Site, { programs = [], config, ...options }: WorldOptions = {}) {
  const world = await createWorld({
    ...options,
    programs: [provider, ...programs],
    config: { default_provider: provider, host, ...config },
  });
  await world.sh("git init -q && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m first");
  return world;
}

/** Installs a bubblewrap that can make no sandbox. Codex would pass over one that can't even print its help. */
export function withoutNamespaces(world: World) {
  const help = `case "$1" in --help | --version) exec ${world.stage}/system/bwrap "$@" ;; esac`;
  const failure = "echo 'bwrap: No permissions to create new namespace' >&2; exit 1";
  world.write("../bin/bwrap", `#!/bin/sh\n${help}\n${failure}\n`, 0o755);
}

let scripts = 0;

/** A line of a prompt that runs these commands from a file, so that only the sandbox can stop them. */
export function script(world: World, ...commands: string[]) {
  return `@sh bash ${world.write(`../scripts/${++scripts}.sh`, `${commands.join("\n")}\n`)}`;
}

/** A server outside the sandbox. `requests` lists the paths that it was asked for. */
export async function serve(world: World, listener: RequestListener = (_, response) => response.end("served")) {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    listener(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  world.onCleanUp(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}`, port, requests };
}

/** All that the scripted model has been sent. */
export function sentToModel(world: World) {
  return JSON.stringify(world.model.requests.map(({ body }) => body));
}
