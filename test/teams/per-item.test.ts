import { expect, test } from "vitest";
import { filesWith } from "../secrets/leaks.js";
import { createWorld } from "../support/world.js";

test("a check judges its own item, which no shell reads as code", async () => {
  const world = await createWorld({ env: { ORCR_ITEM: "inherited" } });
  const files = ["done.ts", "$(touch oops) it's.ts"];
  world.write(files[0], "fine");
  world.write(files[1], "TODO");
  const check = '! grep -q TODO "$ORCR_ITEM"';
  const { result } = await world.fails(
    "output_invalid",
    "fanout --retries 1 --items",
    JSON.stringify(files),
    "--check",
    check,
    "Fix {index}",
  );
  expect(result.items.map(({ turn }) => turn.semantic_outcome)).toEqual(["validated", "rejected"]);
  expect(world.exists("oops")).toBe(false);
  await world.ok("agent ask hello --check", 'test -z "$ORCR_ITEM"');
});

test("an object is JSON, and what the prompt leaves out of it reaches neither the agent nor the store", async () => {
  const world = await createWorld();
  const items = [{ name: "a", password: "hunter2-s3cret" }, 7];
  const { items: done } = await world.ok(
    "fanout --items",
    JSON.stringify(items),
    "--check",
    'printenv ORCR_ITEM > "item$ORCR_INDEX"',
    "@sh echo {index}$ORCR_ITEM",
  );
  expect([0, 1].map((index) => JSON.parse(world.read(`item${index}`)))).toEqual(items);
  expect(done.map(({ turn }) => turn.text.trim())).toEqual(["0", "1"]);
  expect(filesWith(world, "s3cret")).toEqual([]);
});

test("a placeholder outside the prompt is refused before anything starts, but not a shell's own braces", async () => {
  const world = await createWorld();
  const fanout = 'fanout --items ["a"] {item}';
  for (const check of [
    "! grep -q TODO {item}",
    "test -e {item.file}",
    `echo \${HOME}{index}`,
    `! grep -q TODO \${item}`,
  ])
    expect((await world.fails("invalid_input", `${fanout} --check`, check)).error.hint).toContain('"$ORCR_ITEM"');
  for (const flag of [
    "--persona",
    "--env",
    "--cwd",
    "--path",
    "--name",
    "--label",
    "--add-dir",
    "--model",
    "--prompt-file",
  ])
    expect((await world.fails("invalid_input", `${fanout} ${flag} x={item}`)).error.details).toEqual({ flag });
  expect((await world.ok("agent ls --all")).agents).toEqual([]);
  await world.ok(`${fanout} --check`, `item=$ORCR_ITEM; test "\${item}" = a && echo '{''index}' > said`);
  expect(world.read("said")).toBe("{index}\n");
  await world.ok(`${fanout} --persona`, `Prefer \${item} to concatenation, and avoid key={ index }`);
});

test("an item that no variable can hold is refused if the check names it, and is otherwise left out with a warning", async () => {
  const world = await createWorld();
  const fanout = (item: string, check: string) =>
    world.orcr("fanout --items - {index} --check", check, { input: JSON.stringify(["a", item]) });
  expect((await fanout("x".repeat(120 * 1024), 'test -n "$ORCR_ITEM"')).error).toBeNull();
  for (const item of ["é".repeat(61 * 1024), "a\0b"]) {
    expect((await fanout(item, 'test -n "$ORCR_ITEM"')).error).toMatchObject({
      code: "invalid_input",
      details: { index: 1 },
    });
    expect(await fanout(item, 'test -n "$ORCR_INDEX"')).toMatchObject({
      ok: true,
      warnings: [expect.stringContaining("no ORCR_ITEM")],
    });
  }
});

test("a check whose item went with its agent validates nothing", async () => {
  const world = await createWorld();
  const fanout = 'fanout --path team --items ["a"] --check';
  await world.fails("blocked", fanout, '! grep -q TODO "$ORCR_ITEM"', "@ask Fix {item}?\n@crash");
  expect((await world.orcr("agent answer team/0 --key k yes")).ok).toBe(false);
  expect((await world.fails("invalid_state", "agent answer team/0 --key k yes")).error.message).toContain("item");
});
