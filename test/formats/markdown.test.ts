import fc from "fast-check";
import { marked } from "marked";
import { expect, onTestFinished, test, vi } from "vitest";
import { markdownOf } from "../../src/frontends/cli/formats/markdown.js";
import { envelopeForPerson } from "../../src/verbs/shared/brief/person.js";
import { runs } from "../support/seeds.js";
import { fanoutOf, sample, sampleEnvelopes, TIME, turnWith } from "./samples.js";

const written = (envelope) => markdownOf(envelopeForPerson(envelope, { isScoped: false, isPerson: true }));
const html = (envelope) => marked.parse(written(envelope)) as string;

test("each verb's Markdown is pinned", async () => {
  vi.stubEnv("TZ", "UTC");
  vi.setSystemTime(Date.parse(TIME) + 90_000);
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  const pages = sampleEnvelopes().map(({ name, envelope }) => `# ${name}\n\n${written(envelope)}`);
  await expect(pages.join("\n")).toMatchFileSnapshot("../../golden/formats/markdown.txt");
});

test("an answer keeps its lists, emphasis and code", () => {
  const text = "1. **Bad**: `a < b || c` in `f()`\n\n   ```ts\n   if (a < b) g(`x`);\n   ```\n2. Fine";
  const page = html(turnWith({ text, output: null }));
  expect(page).toContain("<li><strong>Bad</strong>: <code>a &#60; b &#124;&#124; c</code> in <code>f()</code>");
  expect(page).toContain('<code class="language-ts">if (a &lt; b) g(`x`);');
  expect(page).toContain('<ol start="2">');
});

test("code that is indented, or begins on an item's line, stays code, and what follows it doesn't", () => {
  const text = "So:\n\n    a < b[0]\n\n- ```\n  c < d\n  ```\n- *one*\n\n    - two";
  expect(html(turnWith({ text, output: null }))).toMatch(/<code>a &lt; b\[0]\n.*<code>c &lt; d\n.*<em>one.*<li>two/s);
});

test("a patch that holds a secret is left out", () => {
  const envelope = sample("agent/diff.json");
  expect(written({ ...envelope, result: { ...envelope.result, secrets: ["KEY"] } })).not.toContain("diff --git");
});

test("a checked answer is a list", () => {
  const output = { safe: false, defects: [{ file: "a_b.ts", what: "`x` is null", fix: "a\nb" }], notes: [] };
  expect(written(turnWith({ output }))).toContain(
    "- **safe:** false\n- **defects:**\n  1. - **file:** a_b.ts\n     - **what:** `x` is null\n     - **fix:**\n       > a\n       > b\n- **notes:** none\n",
  );
});

test("an agent's text adds no HTML, image, disguised link or mention, and can't leave its place", () => {
  const pieces = ["\n", "\n", "\r", " ", "    ", "`", "``", "```", "~~~", "\\", "|", "|-|\n", "> ", "- ", "&lt;", "x"];
  const attacks = ["<img src=x>", "![i](http://e.test/i)", "[ok](//e.test)", "[r]: //e.test", "[r]", "<!--", "@org"];
  const texts = fc.array(fc.constantFrom(...pieces, ...attacks, "http://e.test/"), { size: "medium" });
  fc.assert(
    fc.property(texts, (parts) => {
      const text = parts.join("");
      const error = { code: "agent_failed", message: text, hint: text };
      const pages = [
        html({ ...turnWith({ text, output: null }), error, warnings: [text, "last"] }),
        html({
          ...turnWith({ output: [text, { [text]: [text], more: text }], files_changed: [text] }),
          warnings: ["last"],
        }),
        html({ ...fanoutOf([{ text }, { error }], () => text), warnings: ["last"] }),
      ];
      for (const page of pages) {
        expect(page).not.toMatch(/<img|<!--|href="\/\/|>(ok|r)<\/a>/);
        expect(page.replace(/<code.*?<\/code>|<a .*?<\/a>/gs, "")).not.toContain("@org");
        expect(page).toMatch(/\n<p><strong>Warning:<\/strong> last<\/p>\n$/);
      }
    }),
    runs(300),
  );
});
