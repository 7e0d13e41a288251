import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { Script } from "node:vm";
import type { Home } from "../home.js";
import { ignoreErrors } from "../ignore-errors.js";

// V8's code cache, which Node 20 has no switch for. A file has a script's compiled code, its source, and then the length
// of the first. The cache only saves time, so its errors are ignored.

/** A call that fails may have run little of its code, so its file serves only until one succeeds. */
const FAILED = " failed";

interface Compiled {
  script: Script;
  source: string;
}

export class CodeCache {
  private readonly folder: string;
  private readonly unsaved: (Compiled & { file: string; hasFailed: boolean })[] = [];

  constructor(
    private readonly home: Home,
    build: string,
  ) {
    this.folder = home.path("cache", "code", build);
  }

  /** Gives the script's value. Each `user` has a copy of its own, which holds just the functions that it needed. */
  evaluate(name: string, user: string, readSource: () => string): unknown {
    const file = join(this.folder, `${name} ${user}`);
    const own = restore(file, name);
    if (own) return own.script.runInThisContext();
    const isSaveable = !this.isReadOnly();
    const other = restore(isSaveable ? file + FAILED : this.anyCopyOf(name), name);
    const source = other?.source ?? readSource();
    const script = other?.script ?? new Script(source, { filename: name });
    if (isSaveable) this.unsaved.push({ file, script, source, hasFailed: other !== undefined });
    return script.runInThisContext();
  }

  /** To be called at exit, when V8 has compiled what was needed. */
  save(succeeded: boolean): void {
    const wanted = this.unsaved.filter(({ hasFailed }) => succeeded || !hasFailed);
    if (wanted.length === 0 || !existsSync(this.home.root)) return;
    ignoreErrors(() => {
      this.makeFolder();
      for (const compiled of wanted) store(compiled.file + (succeeded ? "" : FAILED), compiled);
    });
  }

  /** As it is in an agent's sandbox, where a verb has to make do with the files of others. */
  private isReadOnly(): boolean {
    return existsSync(this.folder) && !ignoreErrors(() => accessSync(this.folder, constants.W_OK) ?? true);
  }

  /** A file whose name ends in a pid is still being written. */
  private anyCopyOf(name: string): string {
    const files = ignoreErrors(() => readdirSync(this.folder));
    return join(this.folder, files?.find((file) => file.startsWith(`${name} `) && !/\d$/.test(file)) ?? name);
  }

  /** Each build has a folder, which replaces the others. */
  private makeFolder(): void {
    if (!mkdirSync(this.folder, { recursive: true, mode: 0o700 })) return;
    const all = readdirSync(dirname(this.folder)).map((name) => join(dirname(this.folder), name));
    for (const other of all) if (other !== this.folder) rmSync(other, { recursive: true, force: true });
  }
}

/** Undefined if the file is missing, was cut short, or was made under other V8 flags. */
function restore(file: string, filename: string): Compiled | undefined {
  return ignoreErrors(() => {
    const bytes = readFileSync(file);
    const cachedData = bytes.subarray(0, bytes.readUInt32LE(bytes.length - 4));
    const source = bytes.toString("utf8", cachedData.length, bytes.length - 4);
    const script = new Script(source, { filename, cachedData });
    return script.cachedDataRejected === false ? { script, source } : undefined;
  });
}

function store(file: string, { script, source }: Compiled): void {
  const [code, length, draft] = [script.createCachedData(), Buffer.alloc(4), `${file}.${process.pid}`];
  length.writeUInt32LE(code.length);
  try {
    writeFileSync(draft, Buffer.concat([code, Buffer.from(source), length]), { mode: 0o600 });
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}
