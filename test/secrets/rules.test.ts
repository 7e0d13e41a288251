import { expect, test } from "vitest";
import { secretVariables } from "../../src/os/secrets.js";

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
