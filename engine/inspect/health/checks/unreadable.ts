import type { BatchscopeError } from '../../../errors/errors.js'
import { isMisfitMask } from './annotations.js'
import type { Check, Flag } from './check.js'

export function flagOfError({ code, message }: BatchscopeError): Pick<Flag, 'kind' | 'message'> {
  // The lines after the first give the fix, which the kind's advice covers.
  return { kind: code === 'DATA_TRUNCATED' ? 'truncated' : 'unreadable', message: message.split('\n')[0] }
}

export const unreadable: Check = {
  kinds: [
    {
      kind: 'unreadable',
      title: 'Unreadable',
      severity: 'error',
      advice: 'Each of these stops a run. Replace, convert or exclude them.',
    },
    {
      kind: 'truncated',
      title: 'Truncated',
      severity: 'error',
      advice:
        'These end early, often after an interrupted download, and each stops a run. Fetch them again, or exclude them.',
    },
  ],
  field: ({ error, field }) => (error && !isMisfitMask(field, error) ? flagOfError(error) : undefined),
}
