import { LongNumber } from "../json/exact.js";
import { isObject } from "../json/json.js";
import { type Fingerprint, findFingerprinted, type Secret } from "./secrets.js";

/** Fields with ids, paths and codes. Programs act on them, so they stay even if they contain a secret. So does a patch. */
const OWN_FIELD =
  /^(?:(?:\w+_)?(?:ids?|paths?|dir|status|at|code)|\w+Id|ref|from|cwd|log|files_changed|conflicts|patch|commit|into|worktree|name|key|tool|provider|model|profile|hint|kind|type|permissions|delivery|memo)$/;
/** Fields whose JSON an agent or a caller wrote. Everything in them is redacted, keys and numbers too. */
const FOREIGN_FIELD = /^(?:input|output|answers)$/;
/** What a TUI puts between the halves of a word that it wraps. */
const WRAP = "(?:[ │]*\\n[ │]*)?";
const LONGEST_WRAPPED = 500;
const HIGH_SURROGATE = /[\ud800-\udbff]/;

interface Match {
  start: number;
  end: number;
  secret: Secret;
}

/** Replaces each secret that it knows by its name in brackets. All of orcr's redaction is done by one of these. */
export class Redactor {
  /** The secrets that it has replaced so far. */
  readonly found = new Set<Secret>();
  private readonly secrets: Secret[];
  private unseen: Fingerprint[];

  /** A secret with several names is shown by the first. One known only by its fingerprint is learnt when it appears. */
  constructor(secrets: Secret[], fingerprints: Fingerprint[] = []) {
    this.secrets = [...new Map(secrets.toReversed().map((secret) => [secret.value, secret])).values()];
    this.unseen = fingerprints;
  }

  /** The names of the secrets that it has replaced so far. */
  get names(): string[] {
    return [...new Set([...this.found].map(({ name }) => name))];
  }

  /** Whether it knows no secret, so that nothing need be searched. */
  get isEmpty(): boolean {
    return this.secrets.length + this.unseen.length === 0;
  }

  /** The length of the longest secret that it knows only by its fingerprint, and so can't tell by its start. */
  get longestUnseen(): number {
    return Math.max(0, ...this.unseen.map(({ length }) => length));
  }

  text(text: string): string {
    let result = "";
    let done = 0;
    for (const { start, end, secret } of this.matches(text)) {
      this.found.add(secret);
      if (start >= done) result += `${text.slice(done, start)}[${secret.name}]`;
      done = Math.max(done, end);
    }
    return result + text.slice(done);
  }

  /** Redacts a text, or every text in one of orcr's own objects but for its ids, paths and codes. */
  redact<Value>(value: Value): Value {
    return this.isEmpty ? value : (this.walk(value, false) as Value);
  }

  /** Redacts a terminal's screen, where a secret may be broken over lines. */
  screen(screen: string): string {
    let result = this.text(screen);
    for (const secret of this.secrets.filter(({ value }) => value.length <= LONGEST_WRAPPED)) {
      const characters = [...secret.value].map((character) => character.replace(/[\\^$.*+?()[\]{}|]/, "\\$&"));
      result = result.replace(new RegExp(characters.join(WRAP), "g"), () => this.text(secret.value));
    }
    return result;
  }

  /** For a stream: how much of the text so far can be redacted now, without cutting through what may become a secret. */
  settledLength(text: string, atMost = text.length): number {
    const matches = this.matches(text);
    let length = atMost;
    for (const { value } of this.secrets) {
      let start = Math.max(text.length - value.length + 1, 0);
      while (start < length && !(text[start] === value[0] && value.startsWith(text.slice(start)))) start++;
      length = Math.min(length, start);
    }
    for (const { start, end } of matches.reverse()) if (start < length && end > length) length = start;
    return length;
  }

  private walk(value: unknown, foreign: boolean): unknown {
    if (typeof value === "string") return this.text(value);
    if (Array.isArray(value)) return value.map((item) => this.walk(item, foreign));
    if (value instanceof LongNumber || (typeof value === "number" && foreign)) {
      const digits = value instanceof LongNumber ? value.digits : String(value);
      const text = this.text(digits);
      return text === digits ? value : text;
    }
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => {
        if (foreign) return [this.text(key), this.walk(item, true)];
        return [key, OWN_FIELD.test(key) ? item : this.walk(item, FOREIGN_FIELD.test(key))];
      }),
    );
  }

  /** In order of their start, and the longest first. They may overlap. */
  private matches(text: string): Match[] {
    if (this.unseen.length > 0) this.learnFrom(text);
    const matches: Match[] = [];
    for (const secret of this.secrets) {
      for (let start = text.indexOf(secret.value); start !== -1; start = text.indexOf(secret.value, start + 1))
        matches.push({ start, end: start + secret.value.length, secret });
    }
    return matches.sort((a, b) => a.start - b.start || b.end - a.end);
  }

  private learnFrom(text: string): void {
    this.unseen = this.unseen.filter((fingerprint) => {
      const secret = findFingerprinted(text, fingerprint);
      if (secret) this.secrets.push(secret);
      return secret === null;
    });
  }
}

/** Redacts a text that comes in pieces. Joined, what it gives is the whole text redacted. */
export class StreamRedactor {
  private held = "";

  constructor(private readonly redactor: Redactor) {}

  /** Gives what can be shown now. It holds back only what may be the start of a secret, or half of a character. */
  push(piece: string, { last = false } = {}): string {
    const text = this.held + piece;
    const length = last ? text.length : this.settledLength(text);
    this.held = text.slice(length);
    return this.redactor.text(text.slice(0, length));
  }

  private settledLength(text: string): number {
    let length = Math.max(text.length - Math.max(this.redactor.longestUnseen - 1, 0), 0);
    if (HIGH_SURROGATE.test(text.charAt(length - 1))) length--;
    return this.redactor.settledLength(text, length);
  }
}

export function redactionWarning(names: string[]): string {
  return `This is not word for word: ${names.map((name) => `[${name}]`).join(", ")} stands where a secret was.`;
}

/** Redacts an envelope, and adds a warning if the redactor has replaced anything. */
export function redactedEnvelope<Whole extends { warnings: string[] }>(redactor: Redactor, whole: Whole): Whole {
  const shown = redactor.redact(whole);
  if (redactor.found.size === 0) return shown;
  return { ...shown, warnings: [...new Set([...shown.warnings, redactionWarning(redactor.names)])] };
}
