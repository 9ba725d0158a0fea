import { dictionary } from '../../../codegen/literals.js'
import { bound, unless } from '../../../codegen/python-code.js'
import type { PythonContext, PythonForm, PythonReader } from '../../python-form.js'
import type { Part } from './cells.js'
import { columnsFor, type BoxTableState } from './reader.js'

const listed = (part: Part): string[] => part.filter((name) => name !== undefined)

/** `form` opens the table that holds the columns. */
export async function boxTablePython(
  context: PythonContext,
  state: BoxTableState,
  form: PythonForm,
): Promise<PythonReader> {
  const { base, image, boxes, values, labels, format, normalized, sized } = state
  const fields = [...new Set(context.fields.flatMap((field) => columnsFor(state, field)))]
  const reader = await form({ ...context, description: base, fields })
  const open = bound('box_tables.BoxTable', {
    base: reader.open,
    image: image.name,
    boxes: boxes.map(listed),
    box_format: format,
    normalized: unless(normalized, false),
    values: dictionary([...values].map(([field, { part }]) => [field, listed(part)])),
    labels: labels && dictionary([...labels]),
    sized: unless(sized && !normalized, false),
    drawn_upright: image.upright,
    upright: context.exif === 'apply' || (context.exif === 'auto' && image.upright === true),
  })
  return { ...reader, open }
}
