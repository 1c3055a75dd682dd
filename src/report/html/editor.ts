// Links that open a finding's file in an editor.
import { pathToFileURL } from 'node:url';
import type { Finding } from '../../model/finding.ts';
import { markup, type Markup } from './markup.ts';

/** By their URL schemes. All take `SCHEME://file/PATH:LINE:COLUMN`. */
const EDITORS = {
  vscode: 'VS Code',
  'vscode-insiders': 'VS Code Insiders',
  vscodium: 'VSCodium',
  cursor: 'Cursor',
  zed: 'Zed',
};

export function editorLink(root: string, { file, location: { start } }: Finding): Markup {
  const place = `${file.split('/').map(encodeURIComponent).join('/')}:${start.line}:${start.column}`;
  return markup`<a href="vscode://file${pathToFileURL(root).pathname}/${place}" data-place="${place}" title="Open in the editor">Edit</a>`;
}

export function editorSettings(root: string): Markup {
  const options = Object.entries(EDITORS).map(
    ([scheme, name]) => markup`<option value="${scheme}">${name}</option>`,
  );
  return markup`<div id="editor">Edit links open <select aria-label="Editor">${options}</select> in <input value="${root}" aria-label="The project's folder on this machine"></div>`;
}
