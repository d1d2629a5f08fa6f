import { sep } from 'node:path';

const AFTER_SEPARATOR = String.fromCharCode(sep.charCodeAt(0) + 1);

/** SQL for a column that holds this folder or one inside it. As a range, it can use an index. */
export const isInside = (column: string, folder: string) =>
  `(${column} = ${folder} OR (${column} > ${folder} || '${sep}' AND ${column} < ${folder} || '${AFTER_SEPARATOR}'))`;
