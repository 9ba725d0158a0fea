import { dictionary } from '../../codegen/literals.js'
import { bound } from '../../codegen/python-code.js'
import type { PythonForm } from '../python-form.js'
import type { ArraysState } from './reader.js'

/** `read` names the Python function that opens one array. */
export function arraysForm(read: string): PythonForm {
  return ({ description, fields }) => {
    const { columns, sharedSplit } = description.state as ArraysState
    // The first column gives the keys, so it stays even when it is not loaded.
    const wanted = columns.filter(({ field }, at) => at === 0 || fields.includes(field))
    const open = bound('arrays.Arrays', {
      fields: dictionary(
        wanted.map(({ field, parts }) => [
          field,
          parts.map(({ key, name }) => [bound(read), key, ...(name ? [name] : [])]),
        ]),
      ),
      key_suffix: sharedSplit === undefined ? undefined : `/${sharedSplit}`,
    })
    return { open, decoded: true }
  }
}
