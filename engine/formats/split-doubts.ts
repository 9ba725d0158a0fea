import { listOf } from '../errors/wording.js'
import { offerFiles } from './offer-files.js'
import { questionError } from './question.js'
import { appendTo, DEFAULT_SPLIT, splitInName, splitsOfKeys } from './splits.js'

/** Spellings that are likely to mean a split, though too many other words start so to be sure. */
const LIKELY_SPLIT =
  /(?<![a-z])[xy]?(train(?:ing)?|test(?:ing)?|val(?:id(?:ation)?)?|dev|eval)(?:uation|data\w*|sets?|s|[xy])?(?![a-z])/
const HELD_OUT = /(?<![a-z])(hold|held)[-_ ]?out(?![a-z])/

/** The split that the innermost part of a path hints at: `testData.csv`, `devset/1.csv`, `train/test_0.csv`. */
function hintedSplit(key: string): string | undefined {
  for (const name of key.split('/').reverse()) {
    const words = name.replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, ' ').toLowerCase()
    const hint = LIKELY_SPLIT.exec(words)?.[1] ?? (HELD_OUT.test(words) ? 'test' : undefined)
    if (hint) return splitInName(hint)!.split
  }
  return undefined
}

/** Asks where a file that looks like one split's would join train, or would be left out as of no split. */
export function checkSplitNames(root: string, keys: readonly string[]): void {
  const taken = splitsOfKeys(keys)
  const anyNamed = taken.some(Boolean)
  const likely = keys.map(
    (key, at) => ((taken[at] ?? DEFAULT_SPLIT) === DEFAULT_SPLIT && hintedSplit(key)) || taken[at],
  )
  const current = taken.map((split) => (anyNamed ? split : DEFAULT_SPLIT))
  const doubted = keys.filter((_, at) => likely[at] && likely[at] !== current[at])
  if (doubted.length === 0 || new Set(likely).size === 1) return
  const offer = (title: string, splits: (string | undefined)[]): ReturnType<typeof offerFiles> => {
    const groups = new Map<string, string[]>()
    splits.forEach((split, at) => split && appendTo(groups, split, keys[at]))
    return offerFiles(root, title, groups, keys)
  }
  const offers = [
    offer(
      'Splits as the names suggest',
      likely.includes(DEFAULT_SPLIT) ? likely : likely.map((split) => split ?? DEFAULT_SPLIT),
    ),
    offer(anyNamed ? 'Only the splits that are named in full' : 'All files as one split', current),
  ]
  const cause = `names such as ${listOf(doubted, 3)} suggest a split, but do not state it`
  throw questionError(root, cause, offers, 'Say which files make each split in "dataset.files".')
}
