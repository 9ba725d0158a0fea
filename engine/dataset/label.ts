import { isDType, isFloat } from '../tensor/dtype.js'
import type { Field } from './sample.js'

const LABEL_NAME = /^(label|class|target|category)$/i

/** The field that holds each sample's class: a label, or else text or whole numbers under a label's name. */
export function labelOf(fields: readonly Field[]): Field | undefined {
  const isClass = ({ name, kind, dtype }: Field): boolean =>
    LABEL_NAME.test(name) && (kind === 'text' || (kind === 'number' && isDType(dtype) && !isFloat(dtype)))
  return fields.find(({ kind }) => kind === 'label') ?? fields.find(isClass)
}
