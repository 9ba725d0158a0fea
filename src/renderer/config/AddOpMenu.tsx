import { Plus } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { Field } from '../../../engine/dataset/sample.js'
import { opFor, type OpConfig, type OpName } from '../../../engine/ops/registry.js'
import { showError } from '../store/index.js'
import { Button, Menu, type MenuAction } from '../ui/index.js'
import { withChosenFile } from './editing.js'
import { suitedOps, withOp } from './op-catalogue.js'

interface AddOpMenuProps {
  field: Field
  ops: OpConfig[]
  onChange: (ops: OpConfig[]) => void
}

/** It opens once the loader has said which ops it would take. */
export function AddOpMenu({ field, ops, onChange }: AddOpMenuProps): ReactNode {
  const [offered, setOffered] = useState<OpName[]>()
  const adder = (op: OpName): MenuAction => {
    const add = (file = ''): void => onChange(withOp(ops, op, field, file))
    const role = Object.values(opFor({ op }).paths ?? {}).at(0)
    return role ? { label: `${op}…`, run: () => withChosenFile(role, add) } : { label: op, run: () => add() }
  }
  return (
    <Menu
      actions={offered?.map(adder) ?? []}
      isOpen={offered !== undefined}
      onOpenChange={(open) => (open ? void suitedOps(ops, field).then(setOffered, showError) : setOffered(undefined))}
    >
      <Button variant="quiet" size="small" icon={Plus} aria-label={`Add a transform to ${field.name}`}>
        Add
      </Button>
    </Menu>
  )
}
