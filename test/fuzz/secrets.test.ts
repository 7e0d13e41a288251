import { appendFileSync, closeSync, openSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { namesIn } from "../../src/os/files.js";
import { Home } from "../../src/os/home.js";
import { Redactor, StreamRedactor } from "../../src/os/secrets/redactor.js";
import { fingerprintOf, secretsOf, secretsWithin } from "../../src/os/secrets/secrets.js";
import { ListenerFolder } from "../../src/services/deltas/folder.js";
import { withDeltas } from "../../src/services/deltas/listener.js";
import { damagedText, fuzz, jsonLines, scratch, word } from "./damage.js";

// Redaction, and the spools that carry redacted text to a listener.

const KEY = "a1B2c3D4e5F6g7H8i9J0";
const BEGIN = "-----BEGIN RSA PRIVATE KEY-----";
const JWT = `eyJ${KEY}.${KEY}.${KEY}`;
/** Values, and the secret in each. */
const SHAPED = [
  [`postgres://me:${KEY}@host/db`, KEY],
  [`a=b;api_key=${KEY}`, KEY],
  [`Bearer ${KEY}`, KEY],
  [`sk-proj-${KEY}`, `sk-proj-${KEY}`],
  [`x-${JWT}`, JWT],
  [`${BEGIN}\nProc-Type: 4\n\n${KEY}\n-----END RSA PRIVATE KEY-----`, `Proc-Type: 4\n\n${KEY}`],
];

test("a secret is found by its format, whatever words are around it", () =>
  fuzz(fc.tuple(word, fc.constantFrom(...SHAPED), word), 100, ([before, [value, secret], after]) => {
    expect(secretsWithin(`${before} ${value} ${after}`)).toContain(secret);
  }));

test("a text loses its secrets, and reads the same whole, in pieces and by fingerprints", () => {
  const value = damagedText(KEY, ...SHAPED.map(([value]) => value)).map((text) => text.slice(0, 300));
  return fuzz(fc.tuple(value, word, fc.integer({ min: 1, max: 40 })), 150, ([value, between, size]) => {
    const secrets = secretsOf([["TOKEN", value]]);
    const text = [between, value, between, value.slice(0, size), value].join("");
    const whole = new Redactor(secrets).text(text);
    for (const secret of secrets) expect(whole).not.toContain(secret.value);
    for (const redactor of [new Redactor(secrets), new Redactor([], secrets.map(fingerprintOf))]) {
      const stream = new StreamRedactor(redactor);
      const pieces = text.match(new RegExp(`.{1,${size}}`, "gs")) ?? [];
      expect(pieces.map((piece) => stream.push(piece)).join("") + stream.push("", { last: true })).toBe(whole);
    }
  });
});

// A pattern that backtracks would take minutes over these, and so fail by the test's timeout.
test.each([
  ["", "sk-"],
  ["", "eyJ-"],
  ["", "://a:"],
  ["", "token"],
  ["", BEGIN],
  ["-----BEGIN ", "PRIVATE KEY"],
  [BEGIN, " "],
  [`${BEGIN}a`, "\n"],
])("a long value of %j and many %j is searched", (start, unit) => {
  const value = `${start}${unit.repeat(1e6 / unit.length)}! Bearer ${KEY}`;
  expect(new Redactor(secretsOf([["NOTES", value]])).text(value).slice(-16)).toBe("! Bearer [NOTES]");
});

test("a spool gives its message wherever its writes are cut, and a cut mark if it stops short", async () => {
  const home = new Home({ ORCR_HOME: scratch().root });
  const attempt = { released_at: null };
  const store = {
    db: { guard: (work) => work() },
    attempts: { find: () => attempt },
    turns: { get: () => ({ agent_id: "a", number: 1 }) },
    agents: { get: () => ({ path: "a" }) },
  };
  const lines = [];
  const call = { runtime: { home, store }, emit: (line) => lines.push(line), warn: expect.unreachable };
  using context = withDeltas({ connect: () => call }, new Redactor([{ name: "KEY", value: KEY }]));
  const { deltas: listener } = await context.connect();
  listener.want(["a"], false);
  const spool = new ListenerFolder(home, namesIn(home.path("deltas"))[0]).spoolOf("attempt");
  const pieces = fc.array(fc.oneof(damagedText("é😀\n"), fc.constantFrom(KEY.slice(0, 9), KEY.slice(9))));
  const place = fc.noBias(fc.nat(1e6));

  await fuzz(fc.tuple(pieces, place, fc.boolean()), 100, ([pieces, where, isWhole]) => {
    const frames = [[0, "begin", ""], ...pieces.map((piece) => [0, "more", piece]), [0, "end", ""]];
    const bytes = Buffer.from(jsonLines(frames));
    const cut = where % bytes.length;
    const fd = openSync(spool, "a");
    [lines.length, attempt.released_at] = [0, null];
    appendFileSync(fd, bytes.subarray(0, cut));
    listener.interleave(() => []);
    if (isWhole) appendFileSync(fd, bytes.subarray(cut));
    closeSync(fd);
    attempt.released_at = 1;
    listener.interleave(() => [{ type: "outcome", agent_id: "a", turn_number: 1, seq: 1 }]);

    const shown = lines.map(({ text = "" }) => text).join("");
    const message = pieces.join("").replaceAll(KEY, "[KEY]");
    expect(shown).toBe(isWhole ? message : message.slice(0, shown.length));
    expect(lines.some(({ kind }) => kind === "delta_cut")).toBe(!isWhole && cut > bytes.indexOf("\n"));
  });
});
