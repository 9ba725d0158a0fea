import type { Check } from './check.js'

const KIND = 'irregular'

export const irregular: Check = {
  kinds: [
    {
      kind: KIND,
      title: 'Irregular files',
      severity: 'note',
      advice: 'These load, but break a rule of their format. See that they look right.',
    },
  ],
  field: ({ flaws, error }) => (flaws.length > 0 && !error ? { kind: KIND, message: flaws[0] } : undefined),
}
