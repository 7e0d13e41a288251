import fc from "fast-check";
import { expect, test } from "vitest";
import { fillServer, followRecipe, type McpServer, recipeOf } from "../../src/config/mcp-server.js";
import { tailOf } from "../../src/contract/clip.js";
import { Redactor } from "../../src/os/secrets/redactor.js";
import { fingerprintOf, secretsOf, secretVariables } from "../../src/os/secrets/secrets.js";
import { runs } from "../support/seeds.js";

const SEEDED = runs(500);
const redactorFor = (env: Record<string, string>) => new Redactor(secretsOf(Object.entries(env)));

test.each([
  ["GH_PAT", "anything"],
  ["SMTP_PASS", "anything"],
  ["PGPASSWORD", "postgres"],
  ["MYSQL_PWD", "1234"],
  ["OPENAI_API_KEY", "x"],
  ["AWS_SECRET_ACCESS_KEY", "x"],
  ["API_KEY2", "x"],
  ["API_TOKENS", "a,b"],
  ["npm_config_//registry.example/:_authToken", "x"],
  ["SENTRY_DSN", "https://abc@sentry.example/1"],
  ["OTEL_EXPORTER_OTLP_HEADERS", "a=b"],
  ["SLACK_WEBHOOK_URL", "https://hooks.example/T0/B0/x"],
  ["DATABASE_URL", "postgres://app:postgres@db/app"],
  ["REDIS", "redis://:p@ss@cache"],
  ["CONNECTION", "Server=db;User Id=app;Password=x;"],
  ["FEED", "https://example.com/feed?access_token=x"],
  ["GIT_CONFIG_VALUE_0", "Authorization: Basic dXNlcjpwYXNzd29yZA=="],
  ["DEPLOY", `ghp_${"a1".repeat(18)}`],
  ["IDENTITY", "-----BEGIN OPENSSH PRIVATE KEY-----\nabc\n-----END OPENSSH PRIVATE KEY-----"],
])("%s=%j holds a secret", (name, value) => {
  expect(secretVariables({ [name]: value })).toEqual([name]);
});

test.each([
  ["PATH", "/usr/bin:/opt/sk-learn-with-a-very-long-name/bin"],
  ["PWD", "/home/a"],
  ["OLDPWD", "/home/a"],
  ["KEYBOARD", "us"],
  ["PASSAGE", "north"],
  ["GIT_ASKPASS", "/bin/ask"],
  ["GIT_AUTHOR_NAME", "Ada"],
  ["GIT_CONFIG_KEY_0", "user.name"],
  ["MAX_THINKING_TOKENS", "1024"],
  ["TOKENIZERS_PARALLELISM", "auto"],
  ["SSH_AUTH_SOCK", "/tmp/agent"],
  ["API_KEY_FILE", "key.txt"],
  ["OAUTH_TOKEN_URL", "https://example.com/token"],
  ["SKIP_AUTH", "true"],
  ["API_KEY", ""],
  ["DATABASE_URL", "postgres://app@db:5432/app"],
  ["npm_lifecycle_script", "echo $npm_package_config_some_long_name"],
])("%s=%j holds none", (name, value) => {
  expect(secretVariables({ [name]: value })).toEqual([]);
});

const KEY_LINE = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQ";

test.each([
  [{ GH_PAT: "s3cret-value" }, "a s3cret-value b", "a [GH_PAT] b"],
  [{ URL: "pg://app:p%40ss-w0rd@db/app" }, "pg://app:p%40ss-w0rd@db/app p@ss-w0rd", "pg://app:[URL]@db/app [URL]"],
  [{ SMTP_PASS: 'quo"ted\\pass' }, JSON.stringify('quo"ted\\pass'), '"[SMTP_PASS]"'],
  [{ URL: "pg://app:hunter2@db" }, "pg://app:hunter2@db hunter2", "pg://[URL]@db hunter2"],
  [{ A_KEY: "s3cret-value", B_KEY: "s3cret-value-2" }, "s3cret-value-2", "[B_KEY]"],
  [{ SORT_KEY: "created_at", AUTH_STRATEGY: "Access-Token" }, "created_at Access-Token", "created_at Access-Token"],
  [{ SMTP_PASS: "horse_staple", A_KEY: "qWxZ-pLmKtRv" }, "horse_staple qWxZ-pLmKtRv", "[SMTP_PASS] [A_KEY]"],
  [{ Authorization: "Bearer t0ken-of-the-docs" }, "t0ken-of-the-docs", "[Authorization]"],
  [{ ID: `-----BEGIN PRIVATE KEY-----\n${KEY_LINE}\nAAAA\n-----END PRIVATE KEY-----` }, `2: ${KEY_LINE}`, "2: [ID]"],
  [{ AWS_KEY: `/${KEY_LINE}` }, `/${KEY_LINE}`, "[AWS_KEY]"],
])("with %j, %s reads %s", (env, text, redacted) => {
  expect(redactorFor(env).text(text)).toBe(redacted);
});

test.each(["postgres", "password", "Development", "true", "12345678", "abc123", "/home/a/key.json", "DB_PASS"])(
  "%s can't be told from ordinary text, and is left alone",
  (value) => {
    const text = `pg://app:postgres@db uses ${value}`;
    expect(redactorFor({ DB_PASS: value, URL: `pg://app:${value}@db` }).text(text)).toBe(text);
  },
);

test("ids, paths and codes stay, but not in JSON that an agent wrote", () => {
  const own = { id: "my-project", agent: { path: "my-project", cwd: "/my-project" }, error: { code: "my-project" } };
  const output = { id: "my-project", "my-project": [4111111111111111, 7] };
  expect(redactorFor({ A_TOKEN: "my-project", B_KEY: "4111111111111111" }).redact({ ...own, output })).toEqual({
    ...own,
    output: { id: "[A_TOKEN]", "[A_TOKEN]": ["[B_KEY]", 7] },
  });
});

test("a secret that a screen wraps, or that a tail cuts, leaves no part", () => {
  const redactor = redactorFor({ A_KEY: "s3cret.(value)" });
  expect(redactor.screen("│ s3cre │\n│ t.(value) │\ns3cretX(value)")).toBe("│ [A_KEY] │\ns3cretX(value)");
  expect(tailOf("the s3cret.(value) failed", 18)).toBe(" failed");
});

// So few letters make secrets overlap each other and themselves.
const letters = (minLength: number, maxLength: number) =>
  fc.string({ unit: fc.constantFrom("a", "b", "\n"), minLength, maxLength });
const secrets = fc
  .array(letters(3, 6), { minLength: 1, maxLength: 3 })
  .map((all) => all.map((value) => ({ name: "X", value })));

test("no secret is left in a text, whether it is known by value or by fingerprint", () => {
  const property = fc.property(secrets, letters(20, 200), (known, text) => {
    const redacted = new Redactor(known).text(text);
    expect(known.filter(({ value }) => redacted.includes(value))).toEqual([]);
    expect(redacted === text).toBe(!known.some(({ value }) => text.includes(value)));
    expect(new Redactor([], known.map(fingerprintOf)).text(text)).toBe(redacted);
  });
  fc.assert(property, SEEDED);
});

test("a stream is redacted the same wherever it is cut", () => {
  const property = fc.property(secrets, fc.array(letters(1, 9), { minLength: 5 }), (known, chunks) => {
    const redactor = new Redactor(known);
    let [passed, held] = ["", ""];
    for (const chunk of chunks) {
      held += chunk;
      const length = redactor.settledLength(held);
      passed += redactor.text(held.slice(0, length));
      held = held.slice(length);
    }
    expect(passed + redactor.text(held)).toBe(redactor.text(chunks.join("")));
  });
  fc.assert(property, SEEDED);
});

const SECRET = "n0t-for-the-disk-0123456789";
const variable = (text: string) => `\${${text}}`;
const program = (args: string[], env = {}): McpServer => ({ command: "/opt/db-mcp", args, env });

test.each<[McpServer, string?]>([
  [program([], { TOKEN: variable("GIVEN") })],
  [program([], { TOKEN: variable(`UNSET:-${SECRET}`) })],
  [program([], { WORD: "s3cret-word" }), "s3cret-word"],
  [program([], { DB_PASS: 'we"ak' }), 'we"ak'],
  [program(["--api-key", "short"]), "short"],
  [program(["--password=short"]), "short"],
  [program([`pg://${variable("USER")}:short@db`]), "short"],
  [{ url: `https://mcp.example/s/${SECRET}/mcp`, headers: {} }],
  [{ url: "https://mcp.example", headers: { Authorization: `Bearer ${SECRET}` } }],
  [{ url: "https://mcp.example", headers: { Authorization: `Bearer ${variable("GIVEN")}` } }],
])("the recipe of %j holds no secret, and makes it again", (written, secret = SECRET) => {
  const env = { GIVEN: secret, USER: "app" };
  const recipe = recipeOf("db", written, env, null);
  expect(JSON.stringify(recipe)).not.toContain(JSON.stringify(secret).slice(1, -1));
  expect(followRecipe(recipe, { USER: "app" }, {})).toEqual({ unset: [expect.any(String)] });
  expect(followRecipe(recipe, env, {})).toEqual(fillServer(written, env));
});

test("a recipe needs nothing for settings that are plainly no secret", () => {
  const written = program(["-y", "@scope/server-filesystem", "--root", variable("ROOT"), "/tmp/work-2026-01-01/a1b2"], {
    LEVEL: "debug",
    API: "http://localhost:8080/v1",
  });
  expect(followRecipe(recipeOf("db", written, { ROOT: "/srv" }, null), {}, {})).toEqual(
    fillServer(written, { ROOT: "/srv" }),
  );
});
