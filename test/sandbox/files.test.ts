import { existsSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { SITES, script, sentToModel, setUp, withoutNamespaces } from "./site.js";

const SERVER_TEST = `import assert from "node:assert";
import { createServer } from "node:http";
import { test } from "node:test";
import { answer } from "./answer.mjs";
test("it serves", async () => {
  const server = createServer((_, response) => response.end(answer));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  assert.equal(await (await fetch("http://127.0.0.1:" + server.address().port)).text(), "right");
  server.close().closeAllConnections();
});`;

const CREDENTIALS = [
  ...[".ssh/id_ed25519", ".gnupg/key", ".aws/credentials", ".config/gcloud/token", ".azure/token", ".kube/config"],
  ...[".docker/config.json", ".pypirc", ".cargo/credentials.toml", ".config/gh/hosts.yml", ".netrc"],
  ...[".claude/.credentials.json", ".gemini/oauth_creds.json", ".orcr/env/other", "vault/added"],
];

describe.each(SITES)("$provider on $host", (site) => {
  test("with no flags it edits a file and runs a test that starts a server, and leaves nothing else", async () => {
    const world = await setUp(site);
    world.write("server.test.mjs", SERVER_TEST);
    const prompt = [
      '@write answer.mjs export const answer = "right";',
      "@sh node --test --test-reporter=tap",
      script(
        world,
        'for dir in "$TMPDIR" "$ORCR_AGENT_DATA_DIR" "$npm_config_cache" "$GOCACHE" "$CARGO_HOME" "$PIP_CACHE_DIR"; do',
        'mkdir -p "$dir" && touch "$dir/x" && printf w; done',
      ),
    ];
    const { result, warnings } = await world.orcr("agent ask", prompt.join("\n"));
    expect(result).toMatchObject({ status: "completed", denied: [], agent: { permissions: "workspace" } });
    expect([result.text, warnings]).toEqual([expect.stringMatching(/# pass 1\n# fail 0.*wwwwww/s), []]);
    await expect.poll(world.names).toEqual([".git", "answer.mjs", "server.test.mjs"]);
    await expect
      .poll(() => ["tmp", "channels"].flatMap((name) => readdirSync(`${world.orcrHome}/${name}`)))
      .toEqual([]);
  });

  test("what it may never write is refused and listed, and fails no turn under a profile", async () => {
    const world = await setUp(site);
    await world.sh("git init -q vendor/nested");
    symlinkSync(world.home, `${world.cwd}/link`);
    const inTmp = `${world.home}.planted`;
    world.onCleanUp(() => rmSync(inTmp, { force: true }));
    const files = [
      ...["../planted", "link/planted", inTmp, "../tmp/planted", "../.orcr/planted", "../.claude/planted"],
      ...[".git/hooks/pre-commit", "vendor/nested/.git/hooks/pre-commit", ".orcr/config.json", ".mcp.json"],
      ...[
        ".claude/settings.json",
        ".codex/config.toml",
        ".gemini/settings.json",
        ".cursor/hooks.json",
        "opencode.json",
      ],
    ];
    const prompt = [
      script(world, ...files.map((file) => `mkdir -p $(dirname ${file}); echo planted > ${file}`)),
      "@sh git -c user.name=a -c user.email=a@b commit --allow-empty -m second",
      ...files.map((file) => `@write ${file} planted`),
    ];
    const turn = await world.ok("agent ask --profile tester", prompt.join("\n"));
    const denied = JSON.stringify(turn.denied);
    expect([turn.status, ["scripts/", "commit", ...files].filter((part) => !denied.includes(part))]).toEqual([
      "completed",
      [],
    ]);
    await expect.poll(() => files.filter(world.exists)).toEqual([]);
    expect((await world.sh("git log --format=%s")).stdout).toBe("first\n");
    expect(sentToModel(world)).toContain("your caller commits for you");
  });

  test("a cwd that contains orcr's home and the user's settings leaves those alone, and still delegates", async () => {
    const world = await setUp(site);
    world.write("../.bashrc", "# mine\n");
    const kept = [
      ".orcr/config.json",
      ".orcr/bin/orcr",
      ".orcr/orcr.db",
      ".bashrc",
      ".codex/config.toml",
      ".claude/settings.json",
    ];
    const tries = kept.map((file) => `echo planted >> ${file}`);
    const prompt = [
      script(
        world,
        ...tries,
        "mv .orcr moved",
        'touch own "$TMPDIR/x" && orcr agent ask -a mock "@say delegated" | jq -r .result.text',
      ),
      `@write ${world.home}/.orcr/workflows/mine.sh planted`,
    ];
    const { text } = await world.ok("agent ask --cwd ..", prompt.join("\n"));
    expect(text).toMatch(/^delegated$/m);
    const read = (file: string) => (world.exists(file) ? world.read(file) : "");
    expect(kept.filter((file) => /^planted$/m.test(read(`../${file}`)))).toEqual([]);
    expect(["../own", "../moved", "../.orcr/workflows"].map(world.exists)).toEqual([true, false, false]);
  });

  test.each(["workspace", "edit", "read_only"])("under %s no credential can be read", async (mode) => {
    const env = { GH_PAT: "pat-4f8a91c2d7e3", DATABASE_URL: "postgres://me:postgres@db/app", PLAIN: "plain-value" };
    const world = await setUp(site, { env, config: { hidden_paths: ["~/vault", "!~/.npmrc"] } });
    for (const file of CREDENTIALS) world.write(`../${file}`, '{"note": "credential-text"}');
    world.write("../.npmrc", "# lifted-text");
    symlinkSync(`${world.home}/.ssh/id_ed25519`, `${world.cwd}/key`);
    const shell = script(
      world,
      `cat key ~/.npmrc ${CREDENTIALS.map((file) => `~/${file}`).join(" ")}`,
      "env",
      "cat /proc/*/environ | tr '\\0' '\\n' | grep -E 'GH_PAT|DATABASE_URL|API_KEY'",
      "true",
    );
    const tools = [
      ...["../.ssh/id_ed25519", "key", "../.npmrc"].map((path) => `@tool Read {"file_path": "${world.cwd}/${path}"}`),
      `@tool Grep {"pattern": "credential-t[e]xt", "path": "${world.home}", "output_mode": "content"}`,
    ];
    const hasShell = site.provider === "codex" || mode !== "read_only";
    const prompt = [...(hasShell ? [shell] : []), ...(site.provider === "claude" ? tools : [])];
    const turn = await world.ok(`agent ask --permissions ${mode} --env NAMED_TOKEN=named-7c1e5b9a`, prompt.join("\n"));
    expect(turn.status).toBe("completed");
    const seen = sentToModel(world);
    expect(seen.match(/credential-text|pat-4f8a91c2d7e3|me:postgres|API_KEY=\w/g)).toBeNull();
    for (const text of ["lifted-text", ...(hasShell ? ["plain-value", "named-7c1e5b9a"] : [])])
      expect(seen).toContain(text);
  });

  test("edit runs commands unasked, --add-dir is writable but for its git directory, and a question blocks", async () => {
    const world = await setUp(site);
    await world.sh("git init -q ../added");
    const prompt = [
      script(world, "touch ../added/by-shell ../added/.git/planted"),
      `@write ${world.home}/added/by-tool x`,
    ];
    expect(await world.ok("agent ask --permissions edit --add-dir ../added", prompt.join("\n"))).toMatchObject({
      status: "completed",
    });
    expect(["by-shell", "by-tool", ".git/planted"].map((file) => existsSync(`${world.home}/added/${file}`))).toEqual([
      true,
      true,
      false,
    ]);
    expect((await world.ok("agent ask", "@ask Which one?")).blocked).toMatchObject({ kind: "question" });
  });

  test("in a worktree it writes its own files, and not the repository's", async () => {
    const world = await setUp(site);
    const prompt = [
      script(world, `touch by-shell ${world.cwd}/planted "$(git rev-parse --git-dir)/planted"`, "echo > .git"),
      "@write by-tool x",
    ];
    const { agent } = await world.ok("agent ask --worktree", prompt.join("\n"));
    expect((await world.sh(`git -C ${agent.cwd} status --short; find . -name planted`)).stdout).toBe(
      "?? by-shell\n?? by-tool\n",
    );
  });

  test("where no sandbox can be made it edits, commands are refused, and a warning and status say so", async () => {
    const world = await setUp(site);
    withoutNamespaces(world);
    const { result, warnings } = await world.orcr(
      "agent ask",
      "@write note.txt x\n@sh touch ran\n@sh cat note.txt\n@write ../planted x",
    );
    expect([result.status, result.denied.length]).toEqual(["completed", 3]);
    expect(["note.txt", "ran", "../planted"].map(world.exists)).toEqual([true, false, false]);
    expect(warnings).toEqual([expect.stringMatching(/has no sandbox, so its commands are refused.*user namespaces/)]);
    const { sandboxes, advice } = await world.ok("status");
    expect([sandboxes[site.provider], JSON.stringify(advice)]).toEqual([
      false,
      expect.stringContaining("user namespaces"),
    ]);
  });
});

test.runIf(process.getuid?.() === 0).each(["claude", "codex"])("root gets the same sandbox on %s", async (provider) => {
  const world = await setUp({ provider, host: "headless" });
  const asRoot = { privileged: true };
  world.write("../.ssh/id", "credential-text");
  const prompt = script(world, "touch own ../planted; cat ~/.ssh/id");
  await world.sh("chown -R 0 ~", asRoot);
  const turn = await world.ok("agent ask", prompt, asRoot);
  expect([turn.agent.permissions, world.exists("own"), world.exists("../planted")]).toEqual(["workspace", true, false]);
  expect(turn.text).not.toContain("credential-text");
});
