import braces from 'braces'
import picomatch from 'picomatch'
import { BatchscopeError } from '../../errors/errors.js'
import { formatCount } from '../../errors/wording.js'
import { LIMITS } from '../limits.js'

const WILDCARD = /[*?]|\[.+\]/
/** Both libraries give a meaning to more characters than a pattern does. Here they are parts of names. */
const PLAIN_TO_BRACES = /[\\"'`()[\]]/g
const PLAIN_TO_PICOMATCH = /["()|+]/g
const GLOB_OPTIONS = { dot: true, posix: true, nobrace: true, noextglob: true, nonegate: true, debug: true, flags: 's' }

interface BraceNode {
  type: string
  value?: string
  ranges?: number
  nodes?: BraceNode[]
}

/** The library bounds each range, but not their product, and only as it expands them. */
function countPaths({ nodes = [], ranges }: BraceNode): number {
  if (ranges) {
    const [from, to, step = 1] = nodes.filter(({ type }) => type === 'text').map(({ value }) => Number(value))
    const letters = 26
    return Math.floor(Math.abs((to - from) / (step || 1))) + 1 || letters
  }
  let [earlier, current] = [0, 1]
  for (const node of nodes) {
    if (node.type === 'comma') [earlier, current] = [earlier + current, 1]
    else current *= countPaths(node)
  }
  return earlier + current
}

function invalidPattern(pattern: string, error: unknown): BatchscopeError {
  const message = `"${pattern}" is not a valid pattern.\nKeep it short, and write each range from low to high, as in [0-9].`
  return new BatchscopeError('USAGE', message, {}, { cause: error })
}

/** Every path that a brace pattern stands for, in the order written. */
export function expandBraces(pattern: string): string[] {
  // After a dollar, the library would take braces for a shell's variable. No path holds a NUL.
  const escaped = pattern.replace(PLAIN_TO_BRACES, '\\$&').replaceAll('$', '\0')
  try {
    const tree = (braces as unknown as { parse(pattern: string): BraceNode }).parse(escaped)
    if (countPaths(tree) <= LIMITS.patternPaths) {
      return braces(escaped, { expand: true, rangeLimit: Infinity }).map((each) => each.replaceAll('\0', '$'))
    }
  } catch (error) {
    throw invalidPattern(pattern, error)
  }
  throw new BatchscopeError(
    'LIMIT_EXCEEDED',
    `${pattern} stands for more than ${formatCount(LIMITS.patternPaths)} paths.\nNarrow its ranges, or use a glob.`,
  )
}

export function hasWildcard(pattern: string): boolean {
  return WILDCARD.test(pattern)
}

export interface Glob {
  /** As in a shell, a folder that matches brings all that it holds. */
  matches: (key: string) => boolean
  /** Whether anything inside this folder can match. */
  reachesInto: (folder: string) => boolean
}

// picomatch never returns from some runs of backslashes, even escaped ones, so it is shown none.
function disguised(text: string): string {
  return text.replaceAll('\\', '\u{fffe}').normalize()
}

function matcher(pattern: string, globsOf: (glob: string) => string[]): (key: string) => boolean {
  try {
    const isMatch = picomatch(globsOf(disguised(pattern).replace(PLAIN_TO_PICOMATCH, '\\$&')), GLOB_OPTIONS)
    return (key) => isMatch(disguised(key))
  } catch (error) {
    throw invalidPattern(pattern, error)
  }
}

/** A POSIX glob of `*`, `?`, `[…]` and `**`. Names that differ only in Unicode form are one name. */
export function compileGlob(pattern: string): Glob {
  const above = (glob: string): string[] =>
    glob.split('/').map((_, depth, names) => names.slice(0, depth + 1).join('/'))
  return {
    matches: matcher(pattern, (glob) => [glob, `${glob}/**`]),
    reachesInto: matcher(pattern, (glob) => [...above(glob), `${glob}/**`]),
  }
}

/** The same glob as Hugging Face reads it: a folder that matches brings nothing, and `**.csv` goes to any depth. */
export function compileFileGlob(pattern: string): Glob['matches'] {
  return matcher(pattern, (glob) => [glob.replace(/(?<=^|\/)\*\*(?=[^/])/g, '**/*')])
}

/** The folders of a pattern that come before its first wildcard or, with none, before its last name. */
export function fixedFolderOf(pattern: string): string {
  const names = pattern.split('/')
  return names.slice(0, names.findIndex(hasWildcard)).join('/')
}
