import { isString } from '../../analysis/nodes.ts';
import { textOf } from '../../analysis/text.ts';
import type { Filter } from './filter.ts';

const BUILT_IN_ERROR = /^(?:Type|Range|Syntax|Reference|URI|Eval)?Error$/;

export const errorMessage: Filter = ({ source }) => ({
  noise: 'error-message',
  reasonToIgnore({ path: { node } }, { errorClass }) {
    if (!errorClass || !isString(node)) return undefined;
    // A class of the project's own may take a code, such as "NOT_FOUND", in place of a message.
    const isWording = BUILT_IN_ERROR.test(errorClass) || /\s/.test(textOf(source, node));
    return isWording ? 'It only changes the wording of an error message' : undefined;
  },
});
