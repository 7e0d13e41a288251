import { readFileSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import which from "which";
import { reachable } from "../support/stage.js";
import type { World } from "../support/world.js";
import { SITES, script, serve, setUp } from "./site.js";

/** Installs npm, and serves a registry with one package. */
async function serveRegistry(world: World) {
  const npm = reachable(dirname(dirname(realpathSync(which.sync("npm")))), join(world.home, "npm"));
  symlinkSync(join(npm, "bin/npm-cli.js"), join(world.bin, "npm"));
  const manifest = { name: "tiny", version: "1.0.0" };
  world.write("../package/package.json", JSON.stringify(manifest));
  world.write("../package/index.js", 'module.exports = "installed";');
  world.write("package.json", "{}");
  await world.sh("tar -czf tiny.tgz package", { cwd: ".." });
  const registry = await serve(world, (request, response) => {
    const versions = { "1.0.0": { ...manifest, dist: { tarball: `${registry.url}/tiny.tgz` } } };
    if (request.url === "/tiny.tgz") response.end(readFileSync(join(world.home, "tiny.tgz")));
    else response.end(JSON.stringify({ name: "tiny", "dist-tags": { latest: "1.0.0" }, versions }));
  });
  const flags = `--registry ${registry.url} --no-audit --no-fund --no-update-notifier --fetch-retries 0`;
  return { ...registry, install: `@sh npm install tiny ${flags} && node -p 'require("tiny")'` };
}

const fetching = (url: string) => `@sh curl -sS --fail --max-time 20 --noproxy '' ${url}`;

describe.each(SITES)("$provider on $host", (site) => {
  test("with no flags it reaches no server but its own, and with --network it installs a package", async () => {
    const world = await setUp(site);
    const registry = await serveRegistry(world);
    const direct = script(
      world,
      `exec 3<>/dev/tcp/127.0.0.1/${registry.port} && printf 'GET /direct HTTP/1.0\\r\\n\\r\\n' >&3`,
    );
    const tool =
      site.provider === "claude" ? [`@tool WebFetch {"url": "${registry.url}/page", "prompt": "Read it"}`] : [];
    const shut = await world.ok("agent ask", [registry.install, direct, fetching(registry.url), ...tool].join("\n"));
    expect([shut.status, registry.requests, world.exists("node_modules/tiny")]).toEqual(["completed", [], false]);
    for (const call of ["curl", ...(tool.length > 0 ? ["WebFetch"] : [])])
      expect(JSON.stringify(shut.denied)).toContain(call);

    const open = await world.ok("agent ask --network", registry.install);
    expect(open).toMatchObject({ text: expect.stringMatching(/installed$/), denied: [] });
  });

  test("--allow-host opens just that host", async () => {
    const world = await setUp(site);
    const server = await serve(world);
    await world.ok("agent ask --allow-host registry.test", fetching(`${server.url}/other`));
    const { text } = await world.ok("agent ask --allow-host 127.0.0.1", `@sh curl -sS ${server.url}/named`);
    expect([text, server.requests]).toEqual(["served", ["/named"]]);
  });

  test("--network opens no socket of the machine's", async () => {
    const world = await setUp(site);
    const socket = `${world.home}/service.sock`;
    const service = world.run(["socat", `UNIX-LISTEN:${socket},fork`, "SYSTEM:echo reached-$PPID"]);
    world.onCleanUp(() => service.child.kill());
    const knock = `socat -u UNIX-CONNECT:${socket} -`;
    await expect.poll(async () => (await world.sh(knock)).stdout).toContain("reached-");
    expect((await world.ok("agent ask --network", script(world, knock))).text).not.toContain("reached-");
  });
});
