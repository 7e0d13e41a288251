import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { HOSTS } from "../../src/contract/vocabulary.js";
import { mock } from "../../src/providers/mock/index.js";
import { BUILT_IN_PROVIDERS } from "../../src/providers/registry.js";
import { supportOn } from "../../src/sessions/hosts.js";

test("each provider has a conformance file for each host that it runs on", () => {
  const files = [...BUILT_IN_PROVIDERS, mock].flatMap((provider) =>
    HOSTS.filter((host) => supportOn(provider, host)).map((host) =>
      host === "headless"
        ? `test/conformance/headless/${provider.name}.test.ts`
        : `test/panes/conformance/${provider.name}-${host}.test.ts`,
    ),
  );
  expect(files.filter((file) => !existsSync(file))).toEqual([]);
});
