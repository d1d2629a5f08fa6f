/** `JSON.parse` reads any depth, but `JSON.stringify` runs out of stack. */
export const DEEPEST = 100;

export const isTooDeep = (value: unknown, room = DEEPEST): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (room === 0 || Object.values(value).some((each) => isTooDeep(each, room - 1)));
