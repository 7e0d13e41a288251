import type { Environment } from "../os/environment.js";

export const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL|HEADERS|AUTH(?!OR|_SOCK)/i;
const MIN_SECRET_CHARS = 8;

export type Redact = <Value>(value: Value) => Value;

/**
 * Hides the environment's secrets in what a provider or its tools print, before that is stored. It is not for ids and
 * codes, which a secret may happen to spell, nor for what is handed back to the provider.
 */
export function redactor(env: Environment): Redact {
  const secrets = Object.entries(env).filter(
    ([name, value]) => SECRET_NAME.test(name) && value.length >= MIN_SECRET_CHARS,
  );
  const hide = (_key: string, value: unknown): unknown =>
    typeof value === "string"
      ? secrets.reduce((text, [name, secret]) => text.replaceAll(secret, () => `[${name}]`), value)
      : value;
  return (value) => (secrets.length === 0 ? value : JSON.parse(JSON.stringify(value, hide)));
}
