import { Plus, X } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { datasetSchema, type DatasetConfig } from '../../../engine/dataset/options.js'
import type { Field } from '../../../engine/dataset/sample.js'
import type { Holdout, SplitBy } from '../../../engine/dataset/split-options.js'
import { listOf, percent } from '../../../engine/errors/wording.js'
import { splitsOf, useWorkspace } from '../store/workspace.js'
import { Button, IconButton, Select } from '../ui/index.js'
import { DraftInput } from './DraftInput.js'
import { setValue, tryValue } from './editing.js'
import { Group } from './SchemaForm.js'
import { SettingRow } from './SettingRow.js'

const HOLDOUT = ['dataset', 'holdout']
const SPLIT_BY = ['dataset', 'splitBy']
const holdoutShape = datasetSchema.shape.holdout.unwrap().shape
/** What a new split is called: the first of these that the dataset lacks. */
const SPLIT_NAMES = ['val', 'test', 'dev', 'holdout']
const FIRST_SHARE = 0.2
const FURTHER_SHARE = 0.1

export function holdoutSummary({ holdout, splitBy }: DatasetConfig): string {
  const shares = Object.entries(holdout?.splits ?? {}).map(([split, share]) => `${split} ${percent(share)}`)
  return listOf([...(splitBy ? [`by ${splitBy.field}`] : []), ...shares], 2)
}

function Row({ label, hint, children }: { label: string; hint?: string; children: ReactNode }): ReactNode {
  return (
    <div className="setting" title={hint}>
      <span className="setting-label">{label}</span>
      <div className="setting-control">{children}</div>
    </div>
  )
}

interface FieldRowProps {
  label: string
  hint?: string
  fields: Field[]
  /** The choices that are no field, and what each is called. */
  others: [value: undefined | false, label: string][]
  value: string | undefined | false
  onChange: (value: string | undefined | false) => void
}

function FieldRow({ label, hint, fields, others, value, onChange }: FieldRowProps): ReactNode {
  const scalars = fields.filter(({ kind }) => kind === 'label' || kind === 'text' || kind === 'number')
  const names = new Set([...scalars.map(({ name }) => name), ...(value ? [value] : [])])
  const choices = [...others, ...[...names].map((name) => [name, name] as const)]
  return (
    <Row label={label} hint={hint}>
      <Select
        label={label}
        labelPosition="hidden"
        options={choices.map(([, text], at) => ({ value: String(at), label: text }))}
        value={String(choices.findIndex(([choice]) => choice === value))}
        onChange={(at) => onChange(choices[Number(at)][0])}
      />
    </Row>
  )
}

function RandomSplits({ holdout, fields, free }: { holdout: Holdout; fields: Field[]; free?: string }): ReactNode {
  const names = Object.keys(holdout.splits)
  const remove = (name: string): void => setValue(names.length > 1 ? [...HOLDOUT, 'splits', name] : HOLDOUT, undefined)
  const add = free && (
    <IconButton
      size="small"
      icon={Plus}
      label={`Hold out ${free} too`}
      onPress={() => setValue([...HOLDOUT, 'splits', free], FURTHER_SHARE)}
    />
  )
  return (
    <Group title="At random" hint="Each split's share of train. New files move only a few samples." actions={add}>
      {names.map((name) => (
        <SettingRow
          key={name}
          path={[...HOLDOUT, 'splits', name]}
          schema={holdoutShape.splits.valueType}
          label={`Share of ${name}`}
        >
          <IconButton size="small" icon={X} label={`Return ${name} to train`} onPress={() => remove(name)} />
        </SettingRow>
      ))}
      <FieldRow
        label="Stratify by"
        hint={holdoutShape.stratify.description}
        fields={fields}
        others={[
          [undefined, 'the label'],
          [false, 'nothing'],
        ]}
        value={holdout.stratify === null ? false : holdout.stratify}
        onChange={(field) => setValue([...HOLDOUT, 'stratify'], field)}
      />
      <FieldRow
        label="Keep together"
        hint={holdoutShape.group.description}
        fields={fields}
        others={[[undefined, 'nothing']]}
        value={holdout.group}
        onChange={(field) => setValue([...HOLDOUT, 'group'], field)}
      />
      <SettingRow path={[...HOLDOUT, 'seed']} schema={holdoutShape.seed} label="Split seed" />
    </Group>
  )
}

/** A column of folds joins the config only once it has a fold to hold out, since numbers cannot name splits. */
function ColumnSplits({ splitBy, fields, free }: { splitBy?: SplitBy; fields: Field[]; free?: string }): ReactNode {
  const [pending, setPending] = useState<string>()
  const field = pending ?? splitBy?.field
  const splits = pending === undefined ? (splitBy?.splits ?? {}) : {}
  const isNumbers = (name?: string): boolean => fields.some((each) => each.name === name && each.kind === 'number')
  const choose = (name?: string): void => {
    setPending(isNumbers(name) ? name : undefined)
    if (!isNumbers(name)) setValue(SPLIT_BY, name && { field: name })
  }
  const list = (split: string, text: string): string | undefined => {
    const values = text.split(',').flatMap((value) => value.trim() || [])
    const next = Object.entries({ ...splits, [split]: values }).filter(([, each]) => [each].flat().length > 0)
    if (next.length === 0 && isNumbers(field)) return void (setValue(SPLIT_BY, undefined), setPending(field))
    setPending(undefined)
    return tryValue(SPLIT_BY, { field, splits: next.length > 0 ? Object.fromEntries(next) : undefined })
  }
  return (
    <Group title="By a column" hint={datasetSchema.shape.splitBy.description}>
      <FieldRow
        label="Split or fold"
        fields={fields}
        others={[[undefined, 'none']]}
        value={field}
        onChange={(name) => choose(name || undefined)}
      />
      {field !== undefined &&
        [...new Set([...Object.keys(splits), ...(free ? [free] : [])])].map((split) => (
          <Row key={split} label={`Values for ${split}`}>
            <DraftInput
              label={`Values for ${split}`}
              placeholder="such as 4, 5"
              text={[splits[split] ?? []].flat().join(', ')}
              onCommit={(text) => list(split, text)}
            />
          </Row>
        ))}
    </Group>
  )
}

/** `dataset.holdout` and `dataset.splitBy`. */
export function HoldoutForm({ dataset, fields }: { dataset: DatasetConfig; fields: Field[] }): ReactNode {
  const { holdout, splitBy } = dataset
  const free = useWorkspace((state) => {
    const taken = { ...splitsOf(state).splits, ...holdout?.splits, ...splitBy?.splits }
    return SPLIT_NAMES.find((name) => !Object.hasOwn(taken, name))
  })
  const hasColumns = fields.some(({ kind }) => kind === 'text' || kind === 'number')
  return (
    <>
      {holdout && <RandomSplits holdout={holdout} fields={fields} free={free} />}
      {!holdout && free && (
        <Button size="small" onPress={() => setValue(HOLDOUT, { splits: { [free]: FIRST_SHARE } })}>
          Hold out {percent(FIRST_SHARE)} of train as {free}
        </Button>
      )}
      {(hasColumns || splitBy) && <ColumnSplits splitBy={splitBy} fields={fields} free={free} />}
    </>
  )
}
