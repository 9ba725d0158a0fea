/** Apart from the schema, so that reading without a config does not load zod. */
export const DEFAULT_DECODE = { jpeg: 'exact', exif: 'auto', grey16: 'keep' } as const
