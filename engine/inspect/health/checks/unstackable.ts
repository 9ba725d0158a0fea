import type { Check } from './check.js'

export const UNSTACKABLE = 'unstackable'

/** The reader of the user's own Python finds these, since only it knows how their DataLoader collates. */
export const unstackable: Check = {
  kinds: [
    {
      kind: UNSTACKABLE,
      title: 'Unstackable samples',
      severity: 'error',
      advice: 'Your DataLoader stops at a batch that has one. Resize or convert them, or give it a collate_fn.',
    },
  ],
}
