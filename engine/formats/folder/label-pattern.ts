import { listOf, plural } from '../../errors/wording.js'
import type { Offer } from '../question.js'
import { invalidSetting } from '../table/plan.js'
import { folderOf, nameOf, withoutExtension } from './tree.js'

export interface NamedFile {
  label: string
  split?: string
}

const PARTS = new Map([
  ['{label}', '(?<label>[^/]+)'],
  ['{split}', '(?<split>[^/]+)'],
  ['**/', '(?:.*/)?'],
  ['**', '.*'],
  ['*', '[^/]*?'],
])

/** A pattern with a slash is for the whole path, and any other for the name. Either may leave out the extension. */
export function compilePattern(pattern: string): (key: string) => NamedFile | undefined {
  const parts = pattern.normalize().split(/(\{label\}|\{split\}|\*\*\/|\*\*|\*)/)
  const repeated = parts.find((part, at) => /^\{(label|split)\}$/.test(part) && parts.indexOf(part) < at)
  if (repeated) throw invalidSetting('labels', `has ${repeated} twice.\nWrite * for all but one.`)
  const source = parts.map((part) => PARTS.get(part) ?? part.replace(/[\\^$.+?()[\]{}|]/g, '\\$&')).join('')
  const expression = new RegExp(`^${source}$`, 's')
  // `{label}.*` is for `cat.1.jpg`, and would otherwise make `1.jpg` a class.
  const mayEndInExtension = !pattern.endsWith('{label}.*')
  return (key) => {
    const text = (pattern.includes('/') ? key : nameOf(key)).normalize()
    const match = expression.exec(withoutExtension(text)) ?? (mayEndInExtension ? expression.exec(text) : null)
    return match?.groups as NamedFile | undefined
  }
}

export function unmatchedError(pattern: string, keys: string[]): Error {
  return invalidSetting(
    'labels',
    `is "${pattern}", which ${plural(keys.length, 'file does', 'files do')} not match: ${listOf(keys, 3)}.\n` +
      'Change the pattern, or leave them out with "dataset.files".',
  )
}

/** The pattern of names such as `cat.12.jpg` and `great_dane_7.jpg`, where they give fewer classes than files. */
export function guessPattern(keys: readonly string[]): string | undefined {
  const parts = keys.map((key) => /^(\D+)([-_. ])\d+$/.exec(withoutExtension(nameOf(key))))
  if (parts.some((part) => !part || part[2] !== parts[0]![2])) return undefined
  const classes = new Set(parts.map((part) => part![1])).size
  return classes > 1 && classes < keys.length ? `{label}${parts[0]![2]}*` : undefined
}

/** The reading in which the names in a training folder give the classes, where they seem to. */
export function nameOffers(keys: readonly string[]): Offer[] {
  const labels = guessPattern(keys.filter((key) => /train/i.test(folderOf(key))))
  return labels ? [{ title: 'The file names give the classes', dataset: { labels } }] : []
}
