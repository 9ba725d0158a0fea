import type { Check } from './check.js'

const KIND = 'missing-value'

export const missingValues: Check = {
  kinds: [
    {
      kind: KIND,
      title: 'Missing values',
      severity: 'warning',
      advice:
        'In a batch a missing float becomes NaN, and a missing integer, label or tensor is an error. Set dataset.fill, or exclude these.',
    },
  ],
  field: ({ field, value }) => (value === null ? { kind: KIND, message: `"${field.name}" is missing.` } : undefined),
}
