import type { Config } from '../../../engine/config/schema.js'

function madeFields({ dataset: { features, media } }: Config): string[] {
  return Object.keys({ ...features, ...media })
}

/** Keeps a list of fields to load, such as every export has, in step with the fields that an edit makes or removes. */
export function withNewFieldsLoaded(before: Config, after: Config): Config {
  const { fields, ...dataset } = after.dataset
  if (!fields) return after
  const [had, has] = [madeFields(before), madeFields(after)]
  // `media` may take over a column, which is still there without it.
  const isGone = (name: string): boolean => Object.hasOwn(before.dataset.features ?? {}, name) && !has.includes(name)
  const loaded = [...new Set([...fields.filter((name) => !isGone(name)), ...has.filter((name) => !had.includes(name))])]
  return { ...after, dataset: loaded.length > 0 ? { ...dataset, fields: loaded } : dataset }
}
