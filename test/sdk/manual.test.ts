import { expect, test } from "vitest";
import { createKitchen } from "../cookbook/setup.js";
import { compile, manualExamples } from "./program.js";

test("the manual's examples run", async () => {
  const kitchen = await createKitchen([
    ["Is this change safe", '{"safe": false, "reason": "It drops a table."}'],
    ["Profile the build", "@sh until grep -q Still ../printed; do sleep 0.05; done"],
    ["Fix the build", "@sh true\nFixed."],
    ["Explain the cache", "It keeps\n@cost 0\nanswers."],
    ["Draft the release notes", "Title\n\n@sleep 1h"],
    ["", "Done."],
  ]);
  const program = compile(kitchen, { stdin: { contents: manualExamples(), loader: "ts", resolveDir: "." } });
  expect(await kitchen.sh(`node ${program} > ../printed`)).toMatchObject({ code: 0, stderr: "" });
  expect(kitchen.read("../printed")).toMatch(
    /^Done\.\nDone\. \/.*\nIt drops a table\.\nStill running\n\w+\n+Fixed\.\nIt keeps\nanswers\.\nTitle\n$/,
  );
});
