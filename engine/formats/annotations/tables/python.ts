import { dictionary } from '../../../codegen/literals.js'
import { bound, unless } from '../../../codegen/python-code.js'
import type { PythonContext, PythonForm, PythonReader } from '../../python-form.js'
import type { Part } from './cells.js'
import type { GroupedState } from './grouped-rows.js'
import { columnsFor, type BoxTableState } from './reader.js'

const namesOf = (part: Part): string[] => part.filter((name) => name !== undefined)

/** `form` opens the table that holds the columns. */
export async function boxTablePython(
  context: PythonContext,
  state: BoxTableState,
  form: PythonForm,
): Promise<PythonReader> {
  const { base, image, boxes, values, labels, format, normalized, sized, scales } = state
  const fields = [...new Set([...context.fields, image.name].flatMap((field) => columnsFor(state, field)))]
  const reader = await form({ ...context, description: base, fields })
  const open = bound('box_tables.BoxTable', {
    base: reader.open,
    image: image.name,
    boxes: boxes.map(namesOf),
    box_format: format,
    normalized: unless(normalized, false),
    values: dictionary([...values].map(([field, { part }]) => [field, namesOf(part)])),
    labels: labels && dictionary([...labels]),
    sized: unless(sized, false),
    scales: unless(scales, false),
    drawn_upright: image.upright,
    upright: context.exif === 'apply' || (context.exif === 'auto' && image.upright === true),
  })
  return { ...reader, open }
}

export async function groupedPython(
  context: PythonContext,
  { base, image, listed, boxColumn }: GroupedState,
  form: PythonForm,
): Promise<PythonReader> {
  const reader = await form({
    ...context,
    description: base,
    fields: [...new Set([...context.fields, image, boxColumn])],
  })
  const settings = { base: reader.open, image, listed: listed.map(({ name }) => name), box_column: boxColumn }
  return { ...reader, open: bound('box_tables.GroupedRows', settings) }
}
