import type { ReactNode } from 'react'
import { withScaleKept, withSettings } from '../../../engine/config/split-settings.js'
import type { Field } from '../../../engine/dataset/sample.js'
import { recipesFor, type Recipe } from '../../../engine/ops/recipes.js'
import type { OpConfig } from '../../../engine/ops/registry.js'
import { editConfig, editWithUndo, useWorkspace } from '../store/workspace.js'
import { Button, Menu } from '../ui/index.js'
import { viewedSplit } from './viewed-split.js'

function apply(field: string, { ops, batchOps, needsPadding }: Recipe): void {
  const { name, settings, source } = viewedSplit(useWorkspace.getState())!
  const { transforms, collate } = settings
  const changes = {
    transforms: { ...transforms, [field]: ops },
    ...((batchOps.length > 0 || settings.batchTransforms) && { batchTransforms: batchOps }),
    ...(needsPadding && collate.kind === 'stack' && { collate: { ...collate, kind: 'pad' as const } }),
  }
  editConfig((config) => withScaleKept(config, withSettings(config, name, source, changes)))
}

/** Replaces an image's ops with those of one of torchvision's reference recipes. */
export function RecipeMenu({ field, ops, fields }: { field: Field; ops: OpConfig[]; fields: Field[] }): ReactNode {
  const indices = useWorkspace((state) => viewedSplit(state)?.settings.decode.indices)
  const sections = Object.entries(recipesFor(field, ops, fields, { indices })).map(([title, recipes]) => ({
    title,
    actions: recipes.map((recipe) => ({
      label: recipe.name,
      detail: recipe.models,
      run: () => editWithUndo(`Replaced the transforms of ${field.name}.`, () => apply(field.name, recipe)),
    })),
  }))
  if (sections.length === 0) return null
  return (
    <Menu actions={sections}>
      <Button variant="quiet" size="small" aria-label={`Choose a preset for ${field.name}`}>
        Presets
      </Button>
    </Menu>
  )
}
