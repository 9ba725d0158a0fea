import { useState, type FormEvent, type ReactNode } from 'react'
import { namedClasses } from '../../../../engine/errors/wording.js'
import type { Filter, Measure, PartMeasure } from '../../../../engine/inspect/query/query-types.js'
import { Button, Checkbox, Select, TextField, type Option } from '../../ui/index.js'
import { holdsClasses, isTextual, type BrowseField } from '../fields.js'
import { useStatistics } from '../statistics/StatisticsProvider.js'
import { rangeFilter } from './range-filter.js'

type Condition = Measure | PartMeasure | 'between' | 'class' | 'contains' | 'is' | 'missing'

const CONDITION_NAMES: Record<Condition, string> = {
  class: 'is one of',
  contains: 'contains',
  is: 'is exactly',
  value: 'is between',
  between: 'is between',
  width: 'width is between',
  height: 'height is between',
  length: 'length is between',
  seconds: 'seconds are between',
  elements: 'has a value between',
  size: 'has an object of a size between',
  missing: 'is missing',
}
const OBJECT_CONDITION_NAMES: Partial<typeof CONDITION_NAMES> = {
  class: 'has an object of',
  length: 'object count is between',
}
const MOST_CLASSES_LISTED = 100
const FORM_WIDTH = 248

function conditionsOf(field: BrowseField): Option<Condition>[] {
  const conditions: Condition[] = [
    ...(holdsClasses(field) ? (['class'] as const) : []),
    ...(field.spells ? (['between'] as const) : []),
    ...(isTextual(field) ? (['contains', 'is'] as const) : []),
    ...(field.spells ? [] : field.measures),
    ...(field.objects?.holds === 'boxes' ? (['size'] as const) : []),
    // Dates that a file holds as text are in order too.
    ...(field.kind === 'text' && !field.spells ? (['between'] as const) : []),
    ...(['image', 'audio', 'tensor'].includes(field.kind) ? (['elements'] as const) : []),
    'missing',
  ]
  return conditions.map((value) => ({
    value,
    label: (field.objects && OBJECT_CONDITION_NAMES[value]) ?? CONDITION_NAMES[value],
  }))
}

interface ClassPickerProps {
  classes: { label: number; name: string }[]
  labels: number[]
  onChange: (labels: number[]) => void
}

function ClassPicker({ classes, labels, onChange }: ClassPickerProps): ReactNode {
  const [search, setSearch] = useState('')
  const matching = classes.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()))
  return (
    <>
      {classes.length > 10 && (
        <TextField
          label="Find a class"
          labelPosition="hidden"
          placeholder="Find a class"
          width={FORM_WIDTH}
          value={search}
          onChange={setSearch}
        />
      )}
      <div className="filter-classes" role="group" aria-label="Classes">
        {matching.slice(0, MOST_CLASSES_LISTED).map(({ label, name }) => (
          <Checkbox
            key={label}
            label={name}
            value={labels.includes(label)}
            onChange={(ticked) => onChange(ticked ? [...labels, label] : labels.filter((other) => other !== label))}
          />
        ))}
        {matching.length > MOST_CLASSES_LISTED && <p className="muted">Type to find the others.</p>}
        {matching.length === 0 && (
          <p className="muted">{classes.length > 0 ? 'No class has that name.' : 'The classes are not counted yet.'}</p>
        )}
      </div>
    </>
  )
}

export interface FilterFormProps {
  fields: BrowseField[]
  onSubmit: (filter: Filter) => void
}

export function FilterForm({ fields, onSubmit }: FilterFormProps): ReactNode {
  // These supply the classes of labels that have no names.
  const { statistics } = useStatistics()
  const [field, setField] = useState(fields.find(holdsClasses) ?? fields[0])
  const [chosen, setChosen] = useState<Condition>()
  const [labels, setLabels] = useState<number[]>([])
  const [text, setText] = useState('')
  const [from, setFrom] = useState('')
  const [to, setTo] = useState('')
  const conditions = conditionsOf(field)
  const condition = chosen ?? conditions[0].value
  const isText = condition === 'contains' || condition === 'is'
  const isRange = !isText && condition !== 'class' && condition !== 'missing'
  const range = isRange ? rangeFilter(field, condition, [from, to]) : {}

  function build(): Filter | false {
    const { name } = field
    if (isText)
      return (text !== '' || condition === 'is') && { kind: 'text', field: name, text, exact: condition === 'is' }
    if (isRange) return range.filter ?? false
    return condition === 'missing'
      ? { kind: 'missing', field: name }
      : labels.length > 0 && { kind: 'class', field: name, labels }
  }

  function chooseField(name: string): void {
    setField(fields.find((other) => other.name === name) ?? field)
    setChosen(undefined)
    setLabels([])
  }

  const filter = build()
  function submit(event: FormEvent): void {
    event.preventDefault()
    if (filter) onSubmit(filter)
  }

  const classes =
    statistics?.balance.find((counted) => counted.field === field.name)?.classes ?? namedClasses(field.classes)
  return (
    <form className="filter-form" onSubmit={submit}>
      <Select
        label="Field"
        labelPosition="top"
        width={FORM_WIDTH}
        options={fields.map(({ name }) => name)}
        value={field.name}
        onChange={chooseField}
      />
      <Select
        label="Condition"
        labelPosition="top"
        width={FORM_WIDTH}
        options={conditions}
        value={condition}
        onChange={setChosen}
      />
      {condition === 'class' && <ClassPicker classes={classes} labels={labels} onChange={setLabels} />}
      {isText && <TextField label="Text" labelPosition="top" width={FORM_WIDTH} value={text} onChange={setText} />}
      {isRange && (
        <div className="filter-range">
          <TextField label="From" labelPosition="top" placeholder="any" width={120} value={from} onChange={setFrom} />
          <TextField label="To" labelPosition="top" placeholder="any" width={120} value={to} onChange={setTo} />
        </div>
      )}
      {condition === 'size' && <p className="muted">In pixels: the square root of a box’s area.</p>}
      {range.problem && (
        <p className="value-error" role="alert">
          {range.problem}
        </p>
      )}
      <Button type="submit" variant="primary" isDisabled={!filter}>
        Add filter
      </Button>
    </form>
  )
}
