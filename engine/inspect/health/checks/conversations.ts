import { isAssistant, messagesIn } from '../../../ops/text/conversation.js'
import type { Message } from '../../../ops/text/types.js'
import { flagCopies } from '../duplicates/copies.js'
import { byPreference, groupBy } from '../duplicates/families.js'
import { forEachBucket } from '../duplicates/near-search.js'
import { readPositions, splitAt } from '../survey/survey.js'
import type { Check } from './check.js'

const ROLE_ORDER = 'role-order'
const PROMPT_LEAK = 'prompt-leak'

/** For each role, those that it may follow. "" is the start. A role that is not listed may stand anywhere. */
const FOLLOWS = new Map([
  ['system', ['', 'system']],
  ['user', ['', 'system', 'assistant']],
  ['assistant', ['user', 'tool']],
  ['tool', ['assistant', 'tool']],
])
const ALIASES = new Map([
  ['developer', 'system'],
  ['ipython', 'tool'],
  ['function', 'tool'],
  ['observation', 'tool'],
  ['function_call', 'assistant'],
])

function roleOf(message: Message | undefined): string {
  return !message ? '' : isAssistant(message) ? 'assistant' : (ALIASES.get(message.role) ?? message.role)
}

function disorderIn(messages: Message[], mayBeAnAnswer: boolean): string | undefined {
  for (const [at, message] of messages.entries()) {
    const [role, before] = [roleOf(message), roleOf(messages[at - 1])]
    if (!FOLLOWS.has(role)) return `Message ${at + 1} has the unknown role "${message.role}".`
    if (FOLLOWS.get(role)!.includes(before) || (at === 0 && mayBeAnAnswer)) continue
    return at === 0
      ? `It starts with "${message.role}".`
      : `Message ${at + 1} is from "${message.role}", and follows one from "${messages[at - 1].role}".`
  }
  return undefined
}

export const conversations: Check = {
  kinds: [
    {
      kind: ROLE_ORDER,
      title: 'Roles out of order',
      severity: 'warning',
      advice: 'A chat template refuses these, or the model learns turns that it never meets. Mend or exclude them.',
    },
    {
      kind: PROMPT_LEAK,
      title: 'Prompts shared by splits',
      severity: 'warning',
      advice: 'A model is scored on prompts whose answers it was taught. Excluding keeps the evaluation copy.',
    },
  ],
  *sample(sample) {
    const lists = sample.flatMap(({ field, value }) => {
      const messages = messagesIn(value)
      return messages ? [{ field: field.name, messages }] : []
    })
    for (const { field, messages } of lists) {
      // A completion beside its prompt starts with the assistant.
      const message = disorderIn(messages, /completion|chosen|rejected|response|answer/i.test(field))
      if (message) yield { kind: ROLE_ORDER, message, field }
    }
  },
  *dataset({ survey, locate }) {
    const { prompts } = survey
    if (prompts.length === 0) return
    const asked = readPositions(survey, (position) => prompts[position] !== 0)
    const shared: number[][] = []
    forEachBucket(
      asked,
      (position) => prompts[position] % 2 ** 32,
      (bucket) => shared.push(...groupBy(bucket, (position) => prompts[position])),
    )
    for (const copies of shared) {
      const [kept] = copies.sort(byPreference(survey))
      yield* flagCopies(copies, {
        kind: PROMPT_LEAK,
        stays: (position) => splitAt(survey, position) === splitAt(survey, kept),
        describe: (_, other) => `Its prompt is that of ${locate(other).key}, in ${locate(other).split}.`,
      })
    }
  },
}
