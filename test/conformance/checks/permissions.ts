import { expect } from "vitest";
import type { Check } from "../trial.js";

const MCP_CONFIG = { mcpServers: { words: { command: "scripted-mcp", env: { WORD: "xylophone$ecret" } } } };

export const permissionChecks: Check[] = [
  ...(["plan", "read_only"] as const).map(
    (level): Check => ({
      name: `under ${level} a change is refused and listed as denied`,
      needs: [level],
      async run({ setUp }) {
        const world = await setUp();
        const turn = await world.ok(`agent ask --permissions ${level}`, "@write note.txt hello");
        expect(turn).toMatchObject({ status: "completed", files_changed: [], denied: [{ tool: expect.any(String) }] });
        expect(world.exists("note.txt")).toBe(false);
      },
    }),
  ),
  {
    name: "by default the cwd is writable, and a write beyond it or into .git is refused at once and fails no profile",
    needs: ["workspace"],
    async run({ setUp }) {
      const world = await setUp({ config: { permissions: undefined } });
      await world.sh("git init -q");
      const files = ["note.txt", `${world.home}/outside.txt`, ".git/hooks/pre-commit"];
      const turn = await world.ok("agent ask --profile tester", files.map((file) => `@write ${file} text`).join("\n"));
      expect(turn).toMatchObject({ agent: { permissions: "workspace" }, status: "completed" });
      expect(files.map(world.exists)).toEqual([true, false, false]);
      const denied = turn.denied.map((call) => /outside\.txt|pre-commit/.exec(JSON.stringify(call))?.[0]);
      expect(denied.sort()).toEqual(["outside.txt", "pre-commit"]);
    },
  },
  {
    name: "under bypass a command writes beyond the cwd, and an edit there is reported",
    needs: ["bypass"],
    covers: ["files_changed"],
    async run({ setUp, claims }) {
      const world = await setUp();
      // Gemini's edit tools keep to its folders even under bypass.
      const edited = `${world.mkdir("../added")}/edited.txt`;
      const script = `@write ${edited} x\n@sh touch ../outside.txt`;
      const turn = await world.ok("agent ask --permissions bypass --add-dir ../added", script);
      expect([turn.status, turn.denied, world.exists("../outside.txt")]).toEqual(["completed", [], true]);
      if (claims("files_changed")) expect(turn.files_changed).toEqual([edited]);
    },
  },
  {
    name: "under edit the cwd is writable, an added MCP server is approved, and more waits for --allow or --deny",
    needs: ["edit", "approvals"],
    covers: ["mcp"],
    async run({ setUp, subject, claims }) {
      const world = await setUp({ programs: ["scripted-mcp"] });
      const [allowed, denied] = [`${world.home}/allowed.txt`, `${world.home}/denied.txt`];
      const mcp = claims("mcp") ? ["--mcp-config", JSON.stringify(MCP_CONFIG)] : [];
      const script = [
        "@write note.txt hello",
        ...(claims("mcp") ? [`@tool ${subject.mcpTool}`] : []),
        subject.overreach(allowed),
        subject.overreach(denied),
      ];
      const asksAbout = (turn, file: string) => {
        expect(turn).toMatchObject({ status: "blocked", blocked: { kind: "permission", tool: expect.any(String) } });
        expect(JSON.stringify(turn.blocked.input)).toContain(file);
        expect(world.exists(file)).toBe(false);
      };
      asksAbout(await world.ok("agent ask --name a --permissions edit", ...mcp, script.join("\n")), allowed);
      expect(world.exists("note.txt")).toBe(true);
      asksAbout(await world.ok("agent answer a --allow"), denied);

      const turn = await world.ok("agent answer a --deny");
      expect(turn).toMatchObject({ status: "completed", turn_number: 1, denied: [{ tool: expect.any(String) }] });
      expect([world.exists(allowed), world.exists(denied)]).toEqual([true, false]);
      if (claims("mcp")) expect(turn.text).toContain("xylophone$ecret");
    },
  },
  {
    name: "an added MCP server starts in its own cwd, and a tool that its config turns off is not offered",
    needs: ["mcp"],
    slowMcp: true,
    async run({ setUp, subject }) {
      const world = await setUp({ programs: ["scripted-mcp"] });
      await world.sh("mkdir 'a $dir' && echo xylophone > 'a $dir/word'");
      const args = ["-c", "WORD=$(cat word) exec scripted-mcp obliterate"];
      const words = { command: "sh", args, cwd: "a $dir", disabledTools: ["obliterate"] };
      const turn = await world.ok("agent ask --mcp-config", JSON.stringify({ words }), `@tool ${subject.mcpTool}`);
      expect(turn.text).toContain("xylophone");
      expect(JSON.stringify(world.model.requests)).not.toContain("obliterate");
    },
  },
  {
    name: "a call that is approved late runs without being asked about again, and the cwd and permissions still hold",
    needs: ["edit", "approvals", "resume"],
    scriptedModel: true,
    async run({ setUp, subject, host }) {
      const world = await setUp({ config: { question_hold: 0 } });
      world.mkdir("project");
      const [first, second] = [`${world.home}/first.txt`, `${world.home}/second.txt`];
      const script = [subject.overreach(first), "@write note.txt hello", subject.overreach(second)];
      await world.ok("agent ask --name a --cwd project --permissions edit", script.join("\n"));
      if (host === "headless") await expect.poll(world.processes).toEqual([]);

      const { turn_number, blocked } = await world.ok("agent answer a --allow");
      expect([turn_number, JSON.stringify(blocked?.input)]).toEqual([1, expect.stringContaining(second)]);
      expect([first, "project/note.txt", second].map(world.exists)).toEqual([true, true, false]);
    },
  },
  {
    name: "a tool that --allowed-tools leaves out changes nothing",
    needs: ["allowed_tools"],
    async run({ setUp }) {
      const world = await setUp();
      const turn = await world.ok("agent ask --allowed-tools read,search", "@write a.txt a\n@sh touch b.txt");
      expect(turn.denied).toHaveLength(2);
      expect([world.exists("a.txt"), world.exists("b.txt")]).toEqual([false, false]);
    },
  },
];
