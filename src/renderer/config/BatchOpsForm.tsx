import { Plus } from 'lucide-react'
import type { ReactNode } from 'react'
import { batchOpSchema, batchOpSchemas, type BatchOp } from '../../../engine/ops/batch/schema.js'
import { Button, Menu } from '../ui/index.js'
import { setValue, useValue } from './editing.js'
import { OpList } from './OpList.js'
import type { KeyPath } from './schema-tools.js'
import { Group } from './SchemaForm.js'

const MIXES = [{ op: 'mixUp', alpha: 0.2 }, { op: 'cutMix' }]
const CHOICE = { op: 'randomChoice', transforms: MIXES }
const STARTERS = batchOpSchema.array().parse([...MIXES, CHOICE, { op: 'randomApply', transforms: [CHOICE] }])

interface ListProps {
  ops: BatchOp[]
  onChange: (ops: BatchOp[]) => void
}

function AddMenu({ ops, onChange, within }: ListProps & { within?: BatchOp['op'] }): ReactNode {
  // Each can hold those that are listed before it.
  const offered = STARTERS.slice(0, within && STARTERS.findIndex(({ op }) => op === within))
  return (
    <Menu actions={offered.map((config) => ({ label: config.op, run: () => onChange([...ops, config]) }))}>
      <Button variant="quiet" size="small" icon={Plus} aria-label={`Add a transform to ${within ?? 'whole batches'}`}>
        Add
      </Button>
    </Menu>
  )
}

/** An op with other ops inside it, each keeping its weight. With none it goes too. */
function holding(config: { transforms: BatchOp[]; p?: number | number[] }, transforms: BatchOp[]): BatchOp[] {
  if (transforms.length === 0) return []
  const { p } = config
  if (!Array.isArray(p)) return [batchOpSchema.parse({ ...config, transforms })]
  const weights = transforms.map((inner) => p[config.transforms.indexOf(inner)] ?? 1)
  return [batchOpSchema.parse({ ...config, transforms, p: weights.some(Boolean) ? weights : undefined })]
}

function List({ path, ops, onChange }: ListProps & { path: KeyPath }): ReactNode {
  const inner = (config: BatchOp, position: number, innerPath: KeyPath): ReactNode => {
    if (!('transforms' in config)) return null
    const props: ListProps = {
      ops: config.transforms,
      onChange: (next) => onChange(ops.toSpliced(position, 1, ...holding(config, next))),
    }
    return (
      <>
        <List path={innerPath} {...props} />
        <AddMenu within={config.op} {...props} />
      </>
    )
  }
  return <OpList path={path} ops={ops} schemas={batchOpSchemas} onChange={onChange} inner={inner} />
}

/** The `batchTransforms`, where there are some or `offered` says that there could be. */
export function BatchOpsForm({ path, offered }: { path: KeyPath; offered: boolean }): ReactNode {
  const ops = useValue<BatchOp[]>(path) ?? []
  if (ops.length === 0 && !offered) return null
  const onChange = (next: BatchOp[]): void => setValue(path, next.length > 0 || path[0] === 'splits' ? next : undefined)
  return (
    <Group title="Whole batches" path={path} actions={<AddMenu ops={ops} onChange={onChange} />}>
      <List path={path} ops={ops} onChange={onChange} />
    </Group>
  )
}
