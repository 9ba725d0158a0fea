import { asTensor, type Op } from './pipeline/op.js'

export const cast: Op<'cast'> = {
  takes: 'numbers',
  output: ({ dtype }, field) => ({ ...field, dtype }),
  create:
    ({ dtype }, field) =>
    (value) =>
      // A missing number is left to the collator, which makes it NaN or an error by the new dtype.
      value === null && field.kind === 'number' ? null : asTensor(value).cast(dtype),
}
