import { z } from "zod/v3";
import { clip, tailOf } from "../../../contract/clip.js";
import { lazyObject, type ResultKind } from "../../../contract/envelope.js";
import { LIMITS } from "../../../contract/limits.js";
import { stringifyExact } from "../../../os/json/exact.js";

const MARK = "[cut]";
/** However long a list is, each of its texts keeps this much. */
const FEWEST_CHARS = 100;

/** Who a brief result is for. */
export interface Reader {
  /** An agent or a run reads a plain path from its own scope, so it is given absolute ones. */
  isScoped: boolean;
  /** A person is given every text whole. */
  isPerson: boolean;
  /** An MCP tool's result is always JSON. */
  isToolCaller?: boolean;
}

/** The small form of one kind of result. */
export interface BriefForm<Full> {
  schema: z.ZodTypeAny;
  of(result: Full, reader: Reader): object;
}

export type FullOf<Kind extends ResultKind> = z.output<Kind["schema"]>;

/** A key that `of` leaves undefined is left out of the JSON. */
export function briefForm<Full, Shape extends z.ZodRawShape>(
  shape: () => Shape,
  of: (result: Full, reader: Reader) => NoInfer<z.output<z.ZodObject<Shape>>>,
): BriefForm<Full> {
  return { schema: lazyObject(shape), of };
}

export const pathSchema = z.lazy(() => z.string().describe("As a target, it means the same to this caller."));
export const restSchema = z.lazy(() => z.string().describe(`If anything was ${MARK}: the command that gives it all.`));

export function pathFor({ isScoped }: Reader, { path }: { path: string }): string {
  return isScoped ? `/${path}` : path;
}

export function unlessEmpty<Item>(list: Item[]): Item[] | undefined {
  return list.length === 0 ? undefined : list;
}

/** Cuts the texts of one record, and remembers whether it had to. The records of a list share their room. */
export class Cutter {
  private readonly room: number;
  private hasCut = false;
  private restIsText: boolean;

  constructor({ isPerson, isToolCaller }: Reader, records = 1) {
    const share = Math.max(Math.floor(LIMITS.brief_list_chars / records), FEWEST_CHARS);
    this.room = isPerson ? Number.POSITIVE_INFINITY : Math.min(share, LIMITS.brief_text_chars);
    this.restIsText = !isToolCaller;
  }

  start(text: string): string {
    return this.fits(text.length) ? text : clip(text, this.room) + MARK;
  }

  /** For a log, whose end matters most. */
  end(text: string): string {
    return this.fits(text.length) ? text : `${MARK}…${tailOf(text, this.room)}`;
  }

  /** Whether the value can be given whole. JSON that is cut is no longer JSON. */
  holds(value: unknown): boolean {
    return this.fits(stringifyExact(value).length);
  }

  /** The value itself if it fits, else the start of its JSON. */
  json(value: unknown): unknown {
    return this.holds(value) ? value : this.start(stringifyExact(value));
  }

  /** The first of some paths, and how many more there are. They get a quarter of the room. */
  files(paths: string[]): { files_changed?: string[]; more_files?: number } {
    let chars = 0;
    const kept = paths.filter((path, at) => {
      chars += path.length;
      return at === 0 || this.fits(chars * 4);
    });
    if (kept.length < paths.length) this.restIsText = false;
    return { files_changed: unlessEmpty(kept), more_files: paths.length - kept.length || undefined };
  }

  /** To be called last. As text, a long answer keeps its lines, so that it can be searched or read in parts. */
  rest(command: string): string | undefined {
    return this.hasCut ? command + (this.restIsText ? " --format text" : "") : undefined;
  }

  private fits(chars: number): boolean {
    this.hasCut ||= chars > this.room;
    return chars <= this.room;
  }
}
