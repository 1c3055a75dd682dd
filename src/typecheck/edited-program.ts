// A program with some mutants written in, compared with the same program without them.
import { applyEdits } from '../analysis/text.ts';
import { groupedBy } from '../model/grouped-by.ts';
import type { Edit } from '../model/mutant.ts';
import type { Overlay, TypeProgram, TypeProblem } from './program.ts';
import type { EditPlace } from './units.ts';

export interface CheckedEdit extends EditPlace {
  key: string;
  /** Absolute. */
  file: string;
  edit: Edit;
}

const growthOf = ({ start, end, text }: Edit): number => text.length - (end - start);

const offsetAfter = (edits: Edit[], offset: number): number =>
  edits.reduce((moved, edit) => moved + (edit.end <= offset ? growthOf(edit) : 0), offset);

/** Expects sorted edits. An offset in an edit's text goes to the edit's start. */
function offsetBefore(edits: Edit[], offset: number): number {
  for (const edit of edits) {
    if (offset < edit.start) break;
    if (offset < edit.start + edit.text.length) return edit.start;
    offset -= growthOf(edit);
  }
  return offset;
}

export class EditedProgram {
  readonly #program: TypeProgram;
  readonly #sources: Overlay;
  readonly #others: string[];
  readonly #errorsBefore = new Map<string, TypeProblem[]>();
  readonly #typesBefore = new Map<EditPlace['unit'], string>();
  #shown: CheckedEdit[] = [];
  #edits = new Map<string, Edit[]>();

  /** `program` must still show the unedited `sources`. `others` are searched for errors too. */
  constructor(program: TypeProgram, sources: Overlay, suspects: CheckedEdit[], others: string[]) {
    this.#program = program;
    this.#sources = sources;
    this.#others = others;
    for (const suspect of suspects) {
      const { file, unit, watched } = suspect;
      if (!this.#errorsBefore.has(file)) this.#errorsBefore.set(file, program.errorsIn(file));
      if (watched.length > 0 && !this.#typesBefore.has(unit))
        this.#typesBefore.set(unit, this.#typeOf(suspect));
    }
  }

  /** No two of the edits may overlap. */
  show(suspects: CheckedEdit[]): void {
    if (suspects === this.#shown) return;
    this.#shown = suspects;
    this.#edits = new Map();
    const overlay = new Map(this.#sources);
    for (const [file, own] of groupedBy(suspects, (suspect) => suspect.file)) {
      const edits = own.map(({ edit }) => edit).toSorted((a, b) => a.start - b.start);
      this.#edits.set(file, edits);
      overlay.set(file, applyEdits(overlay.get(file) ?? '', edits));
    }
    this.#program.show(overlay);
  }

  /** Whether code outside the mutant's declaration may see another type now. */
  isRetyped(suspect: CheckedEdit): boolean {
    const { unit, watched } = suspect;
    return !unit || (watched.length > 0 && this.#typeOf(suspect) !== this.#typesBefore.get(unit));
  }

  /** The errors that were not there before, at the offsets of the original text. */
  newErrorsIn(file: string): TypeProblem[] {
    const edits = this.#edits.get(file) ?? [];
    const errors = this.#program.errorsIn(file);
    if (errors.length === 0) return [];
    const keyOf = (code: number, start: number): string =>
      `${code} ${edits.find((edit) => edit.start <= start && start < edit.end)?.start ?? start}`;
    const old = this.#errorsBeforeIn(file).map(({ code, start }) => keyOf(code, start));
    return errors
      .map((error) => ({ ...error, start: offsetBefore(edits, error.start) }))
      .filter(({ code, start }) => {
        const index = old.indexOf(keyOf(code, start));
        if (index >= 0) old.splice(index, 1);
        return index < 0;
      });
  }

  #typeOf({ file, watched }: CheckedEdit): string {
    const edits = this.#edits.get(file) ?? [];
    const offsets = watched.map((offset) => offsetAfter(edits, offset));
    return this.#program.typesAt(file, offsets).join('\n');
  }

  #errorsBeforeIn(file: string): TypeProblem[] {
    if (!this.#errorsBefore.has(file)) {
      const shown = this.#shown;
      this.show([]);
      // Where one file has old errors, more do, and each change of program starts the checker anew.
      const files = this.#program.errorsIn(file).length > 0 ? [file, ...this.#others] : [file];
      for (const each of files) this.#errorsBefore.set(each, this.#program.errorsIn(each));
      this.show(shown);
    }
    return this.#errorsBefore.get(file) ?? [];
  }
}
