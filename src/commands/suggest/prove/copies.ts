// The texts in which drafts are type-checked, and which draft an error in one is due to.
import { applyEdits } from '../../../analysis/text.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import type { Edit } from '../../../model/mutant.ts';
import type { Draft } from '../write/drafts.ts';
import { editsOf } from '../write/edits.ts';
import { newFile } from '../write/test-file.ts';

export interface Copy {
  /** The file, from the root, in whose folder it belongs. */
  file: string;
  text: string;
  /** Undefined for an offset in code that was there before. */
  draftAt(offset: number): Draft | undefined;
}

function editedCopy(drafts: Draft[]): Copy {
  const { file, host } = drafts[0]!;
  const edits = editsOf(host!.source, drafts).toSorted((a, b) => a.start - b.start);
  const editAt = (offset: number): Edit | undefined => {
    for (const edit of edits) {
      if (offset < edit.start + edit.text.length) return offset >= edit.start ? edit : undefined;
      offset -= edit.text.length - (edit.end - edit.start);
    }
    return undefined;
  };
  return {
    file,
    text: applyEdits(host!.source, edits),
    draftAt: (offset) => drafts.find((draft) => draft.edits!.includes(editAt(offset)!)),
  };
}

/** The drafts that edit one file share a copy of it, since checking a whole file takes time. */
export async function copiesOf(drafts: Draft[]): Promise<Copy[]> {
  const groups = groupedBy(drafts, (it) => (it.host ? `${it.host.spelling} ${it.file}` : it));
  return Promise.all(
    [...groups.values()].map(async (own) => {
      const [draft] = own as [Draft];
      if (draft.host) return editedCopy(own);
      return { file: draft.file, text: await newFile(own), draftAt: () => draft };
    }),
  );
}
