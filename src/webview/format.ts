export const lastPart = (path: string) => path.split(/[\\/]/).filter(Boolean).at(-1) ?? path;
