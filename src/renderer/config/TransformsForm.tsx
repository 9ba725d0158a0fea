import { Plus } from 'lucide-react'
import { memo, useState, type ReactNode } from 'react'
import { innerOps, madeFields, type OpConfig } from '../../../engine/ops/registry.js'
import { opSchemas } from '../../../engine/ops/schemas.js'
import type { Field } from '../../../engine/dataset/sample.js'
import { sameJson } from '../../../engine/config/same-json.js'
import { Button, Menu } from '../ui/index.js'
import { AddOpMenu } from './AddOpMenu.js'
import { setValue, useValue } from './editing.js'
import { OpList } from './OpList.js'
import { RecipeMenu } from './RecipeMenu.js'
import type { KeyPath } from './schema-tools.js'
import { Group } from './SchemaForm.js'

const NO_OPS: OpConfig[] = []

interface ListProps {
  path: KeyPath
  field?: Field
  ops: OpConfig[]
  /** All of the field's ops, with these in place of this list. */
  within: (ops: OpConfig[]) => OpConfig[]
  save: (all: OpConfig[]) => void
}

function List({ path, field, ops, within, save }: ListProps): ReactNode {
  const inner = (config: OpConfig, position: number, innerPath: KeyPath): ReactNode => {
    const props = {
      ops: innerOps(config),
      within: (transforms: OpConfig[]) => within(ops.with(position, { ...config, transforms } as OpConfig)),
      save,
    }
    return (
      <>
        <List path={innerPath} field={field} {...props} />
        {field && <AddOpMenu field={field} to={config.op} {...props} />}
      </>
    )
  }
  return <OpList path={path} ops={ops} schemas={opSchemas} onChange={(next) => save(within(next))} inner={inner} />
}

/** It follows its own ops in the store, so an edit elsewhere need not render its many controls. */
const Pipeline = memo(function Pipeline({
  path,
  name,
  field,
  related,
}: {
  path: KeyPath
  name: string
  field?: Field
  /** The fields that decide which presets suit it. */
  related: Field[]
}): ReactNode {
  const ops = useValue<OpConfig[]>(path) ?? NO_OPS
  const props = {
    ops,
    within: (all: OpConfig[]) => all,
    save: (all: OpConfig[]) => setValue(path, all.length > 0 ? all : undefined),
  }
  const actions = field && (
    <>
      <RecipeMenu field={field} ops={ops} fields={related} />
      <AddOpMenu field={field} to={name} {...props} />
    </>
  )
  return (
    <Group title={name} path={path} actions={actions}>
      {field?.mask === true && ops.length === 0 && <p className="muted">Follows its image.</p>}
      <List path={path} field={field} {...props} />
    </Group>
  )
}, sameJson)

/** Media fields always have a pipeline on show. A table's many columns get one when asked. */
export function TransformsForm({ path, fields }: { path: KeyPath; fields: Field[] }): ReactNode {
  const transforms = useValue<Record<string, OpConfig[]>>(path) ?? {}
  const [asked, setAsked] = useState<string[]>([])
  const media = fields.filter(({ kind }) => kind === 'image' || kind === 'audio').map(({ name }) => name)
  const shown = new Set([...Object.keys(transforms), ...media, ...asked])
  const related = fields.filter(({ kind, objects }) => kind === 'image' || kind === 'label' || objects)
  const rest = fields.filter(({ name }) => !shown.has(name))
  return (
    <>
      {[...shown].map((name) => (
        <Pipeline
          key={name}
          path={[...path, name]}
          name={name}
          field={[...fields, ...madeFields(fields, transforms)].find((field) => field.name === name)}
          related={related}
        />
      ))}
      {rest.length > 0 && (
        <Menu
          actions={rest.map(({ name, kind }) => ({ label: name, detail: kind, run: () => setAsked([...asked, name]) }))}
        >
          <Button variant="quiet" size="small" icon={Plus}>
            Transform {shown.size > 0 ? 'another' : 'a'} field
          </Button>
        </Menu>
      )}
    </>
  )
}
