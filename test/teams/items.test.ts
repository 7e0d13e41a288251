import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseItems } from "../../src/services/teams/items/index.js";
import type { List } from "../../src/services/teams/items/list.js";
import { runs } from "../support/seeds.js";
import { createWorld } from "../support/world.js";

const SEEDED = runs(300);
const FILE = { fields: ["file"] };
const CSV = { label: "csv" };
const ROWS = [
  { file: "a.ts", lines: "12" },
  { file: "b.ts", lines: "3" },
];

async function read(text: string, clues: Partial<List> = {}) {
  const warnings: string[] = [];
  const items = await parseItems({ text, label: "", fields: [], warn: (warning) => warnings.push(warning), ...clues });
  return { items, warnings };
}

type Case = [text: string, items: unknown[], clues?: Partial<List>];
const reads = (cases: Case[]) =>
  test.each(cases)("%j", async (...[text, items, clues]) =>
    expect(await read(text, clues)).toEqual({ items, warnings: [] }),
  );

describe("plain lines stay lines", () =>
  reads(
    [
      ["[bug] Login fails", "[1] A note", "#123", "42"],
      ["[slug]/page.tsx", "{a,b}.ts"],
      ["[[...slug]]/page.tsx", "[[A note]]"],
      ["Smith, John", "Doe, Jane"],
      ["Fix the login, then test it", "Rename the file, twice"],
      ["Change the name, then rest", "Update the title, then stop"],
      ["Change name, then rest", "Update title, then stop"],
      ["a.ts", "b.ts", "red,green", "up,down"],
      ["a.sql:1:select a,id,name,b", "b.sql:2:select a,b"],
      ["{name: x}", "{name: y}"],
      [..."abcdefg", "id,name", "1,a"],
      ["a,b.ts", "c,d.ts"],
      ["red,green", "blue"],
      ["1,2", "3,4"],
      ["M\tMakefile", "A\tsrc/a.ts"],
      ["12\t3\tsrc/a.ts", "-\t-\tlogo.png"],
      ["src/a.ts:3:const a = [1, 2];", "src/b.ts:9:f(a, b);"],
      ['"To be" is the question', '"Or not"'],
      ['a.c:1: puts("\\303\\251");', "b"],
      ["bug: [ui] it flickers", "note: soon"],
      ["TODO: this", "TODO: that"],
      ["-rf", "--all", "*.ts", "1.5"],
      ["- old line", "+ new line"],
      ["a", "- b", "c"],
      ["a | b", "c | d"],
      ["README.md", "LICENSE"],
      ["ABC-1  API", "ABC-2  Fix login"],
      ["ABC-123\tFix login", "ABC-124\tFix logout"],
      ["abc123f\tFix name", "0def456\tAdd a test"],
      ["[ ] Fix login", "[x] Fix logout"],
    ].map((lines): Case => [lines.join("\n"), lines]),
  ));

describe("lines as tools print them", () =>
  reads([
    ["\r\n  a \r\n\r\n\tb\r\n", ["a", "b"]],
    ["a\rb\r", ["a", "b"]],
    ["\n```\na\nb\n```", ["a", "b"]],
    ["\x1b[35ma.ts\x1b[m\nb.ts", ["a.ts", "b.ts"]],
    ["* main\n  dev", ["* main", "dev"]],
    ["* (HEAD detached at v1)\n  dev\n  main", ["* (HEAD detached at v1)", "dev", "main"]],
    ["* main\n  remotes/origin/HEAD -> origin/main", ["* main", "remotes/origin/HEAD -> origin/main"]],
    ['a.ts\n"caf\\303\\251.ts"\n"é \\"q\\"\\t.ts"', ["a.ts", "café.ts", 'é "q"\t.ts']],
    ['R100\t"\\303\\251"\tb\n?? "\\303\\251 b"\n"\\303\\251":3:x', ["R100\té\tb", "?? é b", "é:3:x"]],
    ['"a.ts"\n"b\\u00e9, c"\n', ["a.ts", "bé, c"]],
    [" a.ts\0b\n.ts\0", [" a.ts", "b\n.ts"]],
    ["a.ts\0b.ts\0\n", ["a.ts", "b.ts"]],
    ['- a\n"b"\nfile,x', ["- a", '"b"', "file,x"], { format: "lines" }],
  ]));

describe("JSON", () =>
  reads([
    ["[[1], [2],]", [[1], [2]]],
    ['// to do\n/* soon */ [\n  "a", // first\n  "b",\n]', ["a", "b"]],
    ['```json\r\n["a", "b"]\r\n```\r\n', ["a", "b"]],
    ["[ ]", []],
    ['# exported\n{"n": 1}\r\n\r\n// next\n{ "n": 2 }', [{ n: 1 }, { n: 2 }]],
    ['{\n  "n": 1\n}\n{\n  "n": [\n2]\n}\n', [{ n: 1 }, { n: [2] }]],
    ['[{"n": 1}][{"n": 2}]', [{ n: 1 }, { n: 2 }]],
    ['["a", 1]\n["b"]', [["a", 1], ["b"]], { format: "jsonl" }],
    ['["a", 1]\n["b"]', ["a", 1, "b"], { format: "json" }],
    ['{"items": ["a", "b"]}', ["a", "b"]],
    ['{\n"total_count": 0,\n"items": []\n}', []],
    ['{"files": ["a"]}', ["a"]],
    ['{"n": 1, "page": {"hits": [{"file": "a"}]}}', [{ file: "a" }], FILE],
    ['{"n": 1}', [{ n: 1 }]],
    ['{"file": "a", "items": ["x"], "tags": []}', [{ file: "a", items: ["x"], tags: [] }], FILE],
    ['{"n": 1, "tags": ["x"]}', [{ n: 1, tags: ["x"] }], { label: "jsonl" }],
    ["[9007199254740993, 0.12345678901234567890, 1.5]", ["9007199254740993", "0.12345678901234567890", 1.5]],
    ["['a', \"it's\"]", ["a", "it's"]],
  ]));

describe("YAML and Markdown", () =>
  reads([
    ["- a.ts\n- 'b c.ts'\n- Fix #12: soon\n", ["a.ts", "b c.ts", "Fix #12: soon"]],
    ["---\n- a # first\n- 1.10\n- 007\n- 12\n- no\n-\n", ["a", "1.10", "007", 12, "no"]],
    ["# files\n- file: a.ts\n  lines: '12'\n- {file: b.ts, lines: '3'}", ROWS],
    ["- file: a.ts\n  \n  lines: 1", [{ file: "a.ts", lines: 1 }]],
    ["- file: a.ts\n- file: b.ts", [{ file: "a.ts" }, { file: "b.ts" }], FILE],
    ["apiVersion: v1\nitems:\n- kind: Pod\nkind: List", [{ kind: "Pod" }]],
    ["items:\n  - a\n  - b", ["a", "b"]],
    ["items: [a, b]", ["a", "b"]],
    ["- |\n  one\n  two\n- b", ["one\ntwo\n", "b"]],
    ["n: 1\n---\nn: 2\n", [{ n: 1 }, { n: 2 }], { label: "yml" }],
    ["* `a.ts`\n\n* [ ] b\n  - more\n", ["a.ts", "b\n  - more"]],
    ["- |\n  ```\n  a\n  ```\n", ["```\na\n```\n"]],
    ["1. a\n2) b", ["a", "b"]],
    ["---\ntitle: To do\ntags:\n  - x\n---\n\n- a\n- b", ["a", "b"]],
    ["---\ntitle: To do\n---\n- a\n- b", ["a", "b"], { label: "md" }],
    ["---\nn: 1\n---\nn: 2\n", [{ n: 1 }, { n: 2 }]],
  ]));

describe("tables", () => {
  for (const clues of [{}, FILE, CSV, { format: "table" as const }]) {
    describe(JSON.stringify(clues), () =>
      reads(
        [
          "file,lines\na.ts,12\nb.ts,3",
          "file;lines;\r\na.ts;12;\r\n;;\r\n\r\nb.ts;3;\r\n;;\r\n",
          "file\tlines\na.ts\t12\nb.ts\t3\n",
          '"file", "lines"\n"a.ts", "12"\n b.ts , ="3"\n',
          "sep=:\nfile:lines\na.ts:12\nb.ts:3",
          "file,lines\na.ts,12\nfile,lines\nb.ts,3",
          "| file | lines |\n|:--|--:|\n| `a.ts` | 12 |\n| b.ts | 3 |",
          " file | lines\n------+------\n a.ts |    12\n b.ts |     3\n(2 rows)\n",
          "+------+-------+\n| file | lines |\n+------+-------+\n| a.ts | 12 |\n| b.ts | 3 |\n+------+-------+",
        ].map((text): Case => [text, ROWS, clues]),
      ),
    );
  }
  reads([
    ['city,note\nOslo,"a, ""b""\r\nc"', [{ city: "Oslo", note: 'a, "b"\nc' }], { fields: ["note"] }],
    ...["a\n- b\n- c\n- d", "a\n```\nb\n```\nc", "a\n|b|\n|-|\nc"].map(
      (body): Case => [`id,body\n1,"${body}"`, [{ id: "1", body }]],
    ),
    [
      'file\tnote\tsize\na.ts\t\t5"\nb.ts\t"open',
      [
        { file: "a.ts", note: "", size: '5"' },
        { file: "b.ts", note: '"open', size: "" },
      ],
    ],
    ["city\nOslo", [{ city: "Oslo" }], { fields: ["city", "twon"] }],
    [",file\n0,a.ts", [{ "column 1": "0", file: "a.ts" }]],
    ["file\na,b.ts\nc.ts", [{ file: "a,b.ts" }, { file: "c.ts" }], FILE],
    ['file\n"a,b.ts"', [{ file: "a,b.ts" }], CSV],
    ["file,lines\n", []],
    ["file,Labels,Labels\na.ts,ui,bug", [{ file: "a.ts", Labels: "ui", "Labels 3": "bug" }], FILE],
    [
      "red,green\nblue",
      [
        ["red", "green"],
        ["blue", ""],
      ],
      { format: "rows" },
    ],
    ["NAME    LAST SEEN\nweb 1   5m ago", [{ NAME: "web 1", "LAST SEEN": "5m ago" }]],
  ]);
});

test.each<[string, unknown[], RegExp, Partial<List>?]>([
  ["a\n# TODO b", ["a", "# TODO b"], /^Line 2 .* comment/],
  ["path\na.ts", ["path", "a.ts"], /If it is a header/],
  ["Report,\n,\nfile,lines\na.ts,12\nb.ts,3", ROWS, /header is on line 3/],
  ["Exported,today\nBy,me\nfile,lines\na.ts,12\nb.ts,3", ROWS, /header is on line 3/, FILE],
  ["file,lines\na.ts,12\nb.ts,3\nTotal,15", ROWS, /Line 4 .* total/],
  ["a.ts,12\nb.ts,3", ["a.ts,12", "b.ts,3"], /no header/, CSV],
  ["Stadt;Preis\nKöln;1,5", [{ Stadt: "Köln", Preis: "1,5" }], /Line 1 .* its header/],
  ["First name,Home\nAda,London", [{ "First name": "Ada", Home: "London" }], /Line 1 .* its header/],
  ["## To do\n- a\n\nLater:\n- b", ["a", "b"], /heading/],
  ["- [x] a\n- [ ] b", ["[x] a", "b"], /ticked/],
  ['{"items": ["a"], "errors": ["b"]}', ["a"], /other lists/],
])("the list %j is read with a warning", async (...[text, items, warning, clues]) =>
  expect(await read(text, clues)).toEqual({ items, warnings: [expect.stringMatching(warning)] }),
);

test.each<[string, RegExp, Partial<List>?]>([
  ['["a", "b"', /line 1, column 10/],
  ["[“a”]", /line 1, column 2/],
  ["[1 2, 3]", /line 1, column 4/, { format: "json" }],
  ['{"n": 1}\n{"n": 2', /line 2, column 8/],
  ['{"n": 1}\nsoon', /line 2, column 1/],
  ['```json\n["a" "b"]\n```', /line 2, column 6/],
  ["[ 'a', ... 5 more items ]", /line 1, column 3/],
  ['["a"]\n["b"]', /2 arrays/],
  ['{"n": 1, "tags": ["x"]}', /may be the item or hold the list, at .tags/],
  ['{"added": ["a"], "removed": ["b"]}', /.added or .removed/],
  ['Here you are:\n```json\n["a"]\n```', /code block and other text/],
  ["- a\n- b\n\nThat is all.", /line 4 is no entry/],
  ["| a | b |\n|---|---|\n| 1 | 2 |\n\nThat is all.", /line 5 is no row/],
  ["---\n- a\n b: [", /not valid YAML/],
  ["- file: a.ts\n\tlines: 1", /YAML at line 2: it has a tab/],
  ["- file:\u00a0a.ts\n  lines: 1", /YAML at line 1: .* no-break space/, { label: "yaml" }],
  ['[\n\u00a0"a"]', /a no-break space at line 2, column 1/, { format: "json" }],
  ["a\nb\0\n", /line 2 has a NUL/],
  ["&a [*a]", /not valid YAML/, { format: "yaml" }],
  ["a\nb", /not a list/, { label: "yaml" }],
  ["alice,london\nbob,paris", /line 1 may be a table's header or its first row/],
  ["Add id, name\nRemove x, y", /header or its first row/],
  ["src/dir,km/h\na,12\nb,3", /header or its first row/],
  ["alice\nbob", /header or its first row/, CSV],
  ["file,lines\na,b.ts,12\nc.ts,3", /line 2 has 3 cells/],
  ["file,lines\na,b.ts,12", /line 2 has 3 cells/, FILE],
  ['file,lines\n"a.ts,12\nb.ts,3', /not valid CSV/, CSV],
  ["file,file\na,b", /two columns are named file/, FILE],
  ['"caf\\351.ts"', /line 1 is not UTF-8/],
  ["a\0.\0t\0s\0\n\0", /UTF-16/],
  ["file,x\na\0,b\n", /line 2 has a NUL/],
])("the list %j is refused rather than misread", async (...[text, message, clues]) => {
  const failure = { code: "invalid_input", message: expect.stringMatching(message) };
  await expect(read(text, clues)).rejects.toMatchObject({ failure });
});

test("a bullet may be followed by a no-break space, as in text from a web page", async () => {
  expect(await read("-\u00a0a\n- b")).toEqual({ items: ["a", "b"], warnings: [] });
});

test.each(["[", "- ", "a: "])("YAML that nests %j thousands of times is refused", async (level) => {
  await expect(read(`- ${level.repeat(6000)}b`, { format: "yaml" })).rejects.toThrow("nests over 200 levels");
});

test("any JSON array is read as itself, however it is laid out", async () => {
  const values = fc
    .array(fc.jsonValue())
    .map((items) => JSON.stringify(items, (_, v) => (typeof v === "number" && Math.abs(v) > 1e15 ? 0 : v)));
  const property = fc.asyncProperty(values, fc.nat(2), async (json, indent) => {
    expect((await read(JSON.stringify(JSON.parse(json), null, indent))).items).toEqual(JSON.parse(json));
  });
  await fc.assert(property, SEEDED);
});

test("any table is read as itself, with any delimiter", async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'ab1é ,;\t|"\n') }).map((text) => `x${text}x`);
  const rows = fc.array(fc.record({ file: cell, note: cell }, { noNullPrototype: true }), { minLength: 1 });
  const property = fc.asyncProperty(rows, fc.constantFrom(...",;\t"), async (items, delimiter) => {
    const quoted = (text: string) =>
      /["\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text;
    const lines = [{ file: "file", note: "note" }, ...items].map(
      ({ file, note }) => quoted(file) + delimiter + quoted(note),
    );
    for (const clues of [FILE, CSV]) expect((await read(lines.join("\r\n"), clues)).items).toEqual(items);
  });
  await fc.assert(property, SEEDED);
});

test("fanout reads a spreadsheet's UTF-16, and what git prints", async () => {
  const world = await createWorld();
  world.write("sheet.txt", Buffer.from("\ufeffFile\tOwner\r\na.ts\tZoë\r\n", "utf16le"));
  expect((await world.ok("fanout --items sheet.txt", "{item.owner} has {item.file}")).items).toMatchObject([
    { item: { File: "a.ts", Owner: "Zoë" }, turn: { text: "Zoë has a.ts" } },
  ]);
  const names = ["café.ts", "sheet.txt"];
  world.write("café.ts", "");
  for (const flags of ["-o", "-oz"]) {
    const { stdout: input } = await world.run(["sh", "-c", `git init -q && git ls-files ${flags}`]).done;
    expect((await world.ok("fanout --items - {item}", { input })).items.map(({ item }) => item)).toEqual(names);
  }

  const input = "alice,london\nbob,paris\n";
  expect((await world.fails("invalid_input", "fanout --items - {item}", { input })).error.hint).toContain(
    "--items-format",
  );
  const { items } = await world.ok("fanout --items - --items-format rows {item.1}", { input });
  expect(items.map(({ turn }) => turn.text)).toEqual(["london", "paris"]);
});
