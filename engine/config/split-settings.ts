import { BatchscopeError } from '../errors/errors.js'
import { listOf } from '../errors/wording.js'
import { opFor, type OpConfig } from '../ops/registry.js'
import { fixedOps } from '../ops/schemas.js'
import { sameJson } from './same-json.js'
import type { Config, Override, Settings } from './schema.js'

/** An opened dataset, or a summary of one. Only the names of its splits matter here. */
export interface WithSplits {
  splits: object
}

const EVALUATION_WORD = /^(mini)?(val|valid|validation|dev|eval|evaluation|test|testing)+(mini|set)?$/

/** `val`, `test_sft`, `testA` and `val2017` are such names. `train_val` and `validated` are not. */
function namesEvaluation(split: string): boolean {
  const words = (split.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase())
  return words.some((word) => EVALUATION_WORD.test(word)) && !words.some((word) => word.startsWith('train'))
}

/** The top-level settings describe training on the config's own split: `dataset.split`, or a dataset's only one. */
export function isEvaluation(config: Config, split: string, source: WithSplits): boolean {
  const isOwn =
    config.dataset.split === undefined ? Object.keys(source.splits).length === 1 : config.dataset.split === split
  const isHeldOut = Object.hasOwn(config.dataset.holdout?.splits ?? {}, split) && !/train/i.test(split)
  return !isOwn && (isHeldOut || namesEvaluation(split))
}

function overrideOf({ splits }: Config, split: string): Override {
  return Object.hasOwn(splits, split) ? splits[split] : {}
}

export type DerivedKey = 'sampler' | 'dropLast' | 'transforms' | 'batchTransforms'

export function evaluationSettings({ transforms, batchTransforms }: Config): Pick<Settings, DerivedKey> {
  return {
    sampler: { kind: 'sequential', shard: 'exact' },
    dropLast: false,
    transforms: Object.fromEntries(Object.entries(transforms).map(([field, ops]) => [field, fixedOps(ops)])),
    ...(batchTransforms && { batchTransforms: [] }),
  }
}

/** The settings in force for one split. */
export function settingsFor(config: Config, split: string, source: WithSplits): Settings {
  const { $schema, version, dataset, splits, ...training } = config
  const evaluates = isEvaluation(config, split, source)
  const { sampler, ...override } = overrideOf(config, split)
  return {
    ...training,
    ...(evaluates && evaluationSettings(config)),
    ...override,
    ...(sampler && { sampler: { ...sampler, shard: sampler.shard ?? (evaluates ? 'exact' : 'pad') } }),
  }
}

/** The keys whose value for this split is written nowhere in the config, because the split is for evaluation. */
export function derivedKeys(config: Config, split: string, source: WithSplits): DerivedKey[] {
  if (!isEvaluation(config, split, source)) return []
  const derived = evaluationSettings(config)
  const override = overrideOf(config, split)
  return (Object.keys(derived) as DerivedKey[]).filter(
    (key) => !(key in override) && !sameJson(derived[key], config[key]),
  )
}

/** Whether the top-level settings are this split's own. Any other split only starts from them. */
export function isMainSplit(config: Config, split: string, source: WithSplits): boolean {
  const names = Object.keys(source.splits)
  const main = config.dataset.split ?? (names.includes('train') ? 'train' : (names.at(0) ?? split))
  return split === main && !isEvaluation(config, split, source)
}

/** Sets one of a split's overrides, or with undefined removes it. */
export function withOverride(config: Config, split: string, key: keyof Settings, value: unknown): Config {
  const override: Record<string, unknown> = { ...overrideOf(config, split), [key]: value }
  if (value === undefined) delete override[key]
  const splits = { ...config.splits, [split]: override }
  if (Object.keys(override).length === 0) delete splits[split]
  return { ...config, splits }
}

/** Removes an override that says what the split would get without it, so that the split follows training again. */
export function withoutNeedless(config: Config, split: string, source: WithSplits, key: keyof Settings): Config {
  const valueIn = (candidate: Config): unknown => {
    const settings = settingsFor(candidate, split, source)
    if (key === 'batchTransforms') return settings.batchTransforms ?? []
    return key === 'transforms'
      ? Object.entries(settings.transforms).filter(([, ops]) => ops.length > 0)
      : settings[key]
  }
  const without = withOverride(config, split, key, undefined)
  return sameJson(valueIn(without), valueIn(config)) ? without : config
}

/**
 * Changes settings for one split. The main split's go to the top level, unless it has an override for that key.
 * Any other's become its overrides, so that training stays as it is.
 */
export function withSettings(config: Config, split: string, source: WithSplits, changes: Partial<Settings>): Config {
  const isMain = isMainSplit(config, split, source)
  const current = settingsFor(config, split, source)
  return (Object.keys(changes) as (keyof Settings)[]).reduce((next, key) => {
    if (sameJson(changes[key], current[key])) return next
    if (isMain && !(key in overrideOf(next, split))) return { ...next, [key]: changes[key] }
    return withoutNeedless(withOverride(next, split, key, changes[key]), split, source, key)
  }, config)
}

/**
 * A model must be evaluated on the scale that it was trained on. So when training's finishing ops change, such as its
 * `normalize`, each override that ended as training did changes with them.
 */
export function withScaleKept(before: Config, after: Config): Config {
  const finishes = (op: OpConfig): boolean => opFor(op).place === 'finishing'
  const endingOf = ({ transforms }: Config, field: string): OpConfig[] =>
    fixedOps(Object.hasOwn(transforms, field) ? transforms[field] : []).filter(finishes)
  const follow = ([field, ops]: [string, OpConfig[]]): [string, OpConfig[]] => {
    const [old, now] = [endingOf(before, field), endingOf(after, field)]
    if (sameJson(old, now) || !sameJson(old, ops.filter(finishes))) return [field, ops]
    const at = ops.findIndex(finishes)
    return [field, ops.filter((op) => !finishes(op)).toSpliced(at < 0 ? ops.length : at, 0, ...now)]
  }
  const splits = Object.entries(after.splits).map(([split, { ...override }]) => {
    override.transforms &&= Object.fromEntries(Object.entries(override.transforms).map(follow))
    return [split, override] as const
  })
  return { ...after, splits: Object.fromEntries(splits) }
}

/** The overrides that name no split of the dataset. */
export function strayOverrides(config: Config, source: WithSplits): string[] {
  return Object.keys(config.splits).filter((name) => !Object.hasOwn(source.splits, name))
}

/** The split that a stray override was meant for would load with other settings than were written for it. */
export function checkOverrides(config: Config, source: WithSplits): void {
  const [stray] = strayOverrides(config, source)
  if (stray === undefined) return
  throw new BatchscopeError(
    'CONFIG_INVALID',
    `Invalid config: "splits.${stray}" overrides a split that the dataset does not have.\n` +
      `Remove it, or rename it to one of: ${listOf(Object.keys(source.splits), 20)}.`,
    { path: `splits.${stray}` },
  )
}
