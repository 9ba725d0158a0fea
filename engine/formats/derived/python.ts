import { dictionary } from '../../codegen/literals.js'
import { bound } from '../../codegen/python-code.js'
import type { PythonContext, PythonReader } from '../python-form.js'
import { pathColumns, type DerivedState } from './reader.js'
import { columnsOf } from './template.js'

export async function derivedPython(context: PythonContext, state: DerivedState): Promise<PythonReader> {
  const { base, renamed } = state
  const form = await context.formOf(state.format)
  const media = state.media.filter(({ field }) => context.fields.includes(field))
  const labelSets = state.labelSets.filter(({ field }) => context.fields.includes(field))
  const stored = context.fields.filter((name) => !media.some(({ field }) => field === name))
  const reader = await form({ ...context, description: base, fields: stored.map((name) => renamed.get(name) ?? name) })
  const written = pathColumns({ ...state, media })
  const columns = media.flatMap(({ template }) => columnsOf(template))
  const searched = media.flatMap(({ field, folders }) => (folders ? [[field, folders] as const] : []))
  const open = bound('derived.Derived', {
    base: reader.open,
    paths: written && (await form({ ...context, description: written, fields: columns })).open,
    media: written && dictionary(media.map(({ field, template }) => [field, template])),
    folders: searched.length > 0 ? dictionary(searched) : undefined,
    label_sets:
      labelSets.length > 0
        ? dictionary(
            labelSets.map(({ field, separator, names, labels }) => [
              field,
              bound('derived.multi_hot', { separator, labels: dictionary([...labels]), count: names.length }),
            ]),
          )
        : undefined,
    renamed: renamed.size > 0 ? dictionary([...renamed]) : undefined,
  })
  return { ...reader, open }
}
