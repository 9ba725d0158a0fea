import type { Check } from './check.js'

const KIND = 'mixed-media'

export const mixedMedia: Check = {
  kinds: [
    {
      kind: KIND,
      title: 'Another sample rate or bit depth',
      severity: 'error',
      advice:
        'These differ from the rest of their field, and the loader stops at them. Start the ops of clips with "resample", or convert or exclude them.',
    },
  ],
  field: ({ misfit }) => (misfit ? { kind: KIND, message: misfit.message.split('\n')[0] } : undefined),
}
