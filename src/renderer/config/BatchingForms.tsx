import type { ReactNode } from 'react'
import { z } from 'zod'
import { measureOf, samplerSchemas, type SamplerConfig } from '../../../engine/sampling/registry.js'
import type { Measure } from '../../../engine/sampling/sampler.js'
import { collateSchema, type CollateConfig } from '../../../engine/collate/options.js'
import type { Field } from '../../../engine/dataset/sample.js'
import { setValue, useValue, withChosenFile } from './editing.js'
import { starterValue, type KeyPath, type Shape } from './schema-tools.js'
import { Group, ObjectRows } from './SchemaForm.js'
import { SettingRow } from './SettingRow.js'

type SamplerKind = SamplerConfig['kind']

const SUITS: Record<Measure['of'], (field: Field) => boolean> = {
  weight: ({ kind }) => kind === 'number',
  class: ({ kind }) => kind === 'label',
  length: ({ kind, shape }) => kind === 'text' || kind === 'json' || shape.includes(null),
}

/** A sampler of this kind, with the field that it most likely wants. */
function starterSampler(kind: SamplerKind, fields: Field[]): object {
  const starter = starterValue(samplerSchemas[kind]) as SamplerConfig
  const measure = measureOf(starter)
  if (!measure) return starter
  return { ...starter, [measure.key]: (fields.find(SUITS[measure.of]) ?? fields.at(-1))?.name ?? '' }
}

export function SamplerForm({ path, fields }: { path: KeyPath; fields: Field[] }): ReactNode {
  const { kind, shard } = useValue<SamplerConfig>(path)!
  const shape: Shape = samplerSchemas[kind].shape
  const changeKind = (next: SamplerKind): void => setValue(path, { ...starterSampler(next, fields), shard })
  return (
    <Group title="Sampler" path={path}>
      <SettingRow
        path={[...path, 'kind']}
        schema={z.string()}
        label="Order"
        choices={Object.keys(samplerSchemas)}
        onChange={(next) => changeKind(next as SamplerKind)}
      />
      {'field' in shape && (
        <SettingRow path={[...path, 'field']} schema={shape.field} choices={fields.map(({ name }) => name)} />
      )}
      <ObjectRows path={path} shape={shape} omit={['kind', 'field']} />
    </Group>
  )
}

const ROW_LENGTH = 2048
const OWN_KEYS: Record<CollateConfig['kind'], string[]> = {
  stack: [],
  pad: ['padValue', 'padAxis', 'padSide'],
  pack: ['length', 'padValue'],
  module: ['path'],
}

export function CollateForm({ path }: { path: KeyPath }): ReactNode {
  const { path: _, length, ...collate } = useValue<CollateConfig>(path)!
  const changeKind = (kind: unknown): void => {
    if (kind === 'module') withChosenFile('module', (file) => setValue(path, { ...collate, kind, path: file }))
    else if (kind === 'pack') setValue(path, { ...collate, kind, length: length ?? ROW_LENGTH, padSide: undefined })
    else setValue(path, { ...collate, kind })
  }
  const unused = Object.values(OWN_KEYS)
    .flat()
    .filter((key) => !OWN_KEYS[collate.kind].includes(key))
  return (
    <Group title="Collate" path={path}>
      <SettingRow path={[...path, 'kind']} schema={collateSchema.shape.kind} label="Collator" onChange={changeKind} />
      <ObjectRows path={path} shape={collateSchema.shape} omit={['kind', ...unused]} />
    </Group>
  )
}
