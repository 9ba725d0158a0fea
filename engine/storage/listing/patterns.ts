import { BatchscopeError } from '../../errors/errors.js'
import { formatCount } from '../../errors/wording.js'
import { LIMITS } from '../limits.js'

const RANGE = /^(\d{1,15})\.\.(\d{1,15})$/
const WILDCARD = /[*?]|\[.+\]/

function checkCount(pattern: string, count: number): void {
  if (count <= LIMITS.patternPaths) return
  throw new BatchscopeError(
    'LIMIT_EXCEEDED',
    `${pattern} stands for more than ${formatCount(LIMITS.patternPaths)} paths.\nNarrow its ranges, or use a glob.`,
  )
}

/** `{008..010}` keeps its zeros and `{8..10}` has none, as in a shell. */
function rangeValues(pattern: string, from: string, to: string): string[] {
  const width = /^0\d/.test(from) || /^0\d/.test(to) ? Math.max(from.length, to.length) : 0
  const span = Number(to) - Number(from)
  checkCount(pattern, Math.abs(span) + 1)
  return Array.from({ length: Math.abs(span) + 1 }, (_, step) =>
    String(Number(from) + step * Math.sign(span)).padStart(width, '0'),
  )
}

/** The first `{…}` that is a list or a range. Other braces are part of a name. */
function firstGroup(pattern: string): { start: number; end: number; values: string[] } | undefined {
  for (let start = pattern.indexOf('{'); start >= 0; start = pattern.indexOf('{', start + 1)) {
    const values = ['']
    for (let end = start + 1, depth = 1; end < pattern.length; end++) {
      const character = pattern[end]
      depth += Number(character === '{') - Number(character === '}')
      if (depth === 0) {
        if (values.length > 1) return { start, end, values }
        const range = RANGE.exec(values[0])
        if (range) return { start, end, values: rangeValues(pattern, range[1], range[2]) }
        break
      }
      if (character === ',' && depth === 1) values.push('')
      else values[values.length - 1] += character
    }
  }
  return undefined
}

/** Every path that a brace pattern stands for, in the order written. */
export function expandBraces(pattern: string): string[] {
  const group = firstGroup(pattern)
  if (!group) return [pattern]
  const tails = expandBraces(pattern.slice(group.end + 1))
  const paths: string[] = []
  for (const value of group.values.flatMap(expandBraces)) {
    checkCount(pattern, Math.max(paths.length + tails.length, group.values.length * tails.length))
    for (const tail of tails) paths.push(pattern.slice(0, group.start) + value + tail)
  }
  return paths
}

export function hasWildcard(pattern: string): boolean {
  return WILDCARD.test(pattern)
}

function segmentExpression(segment: string): RegExp {
  const source = segment.replace(/\*+|\[[!^]?[^\]]+\]|[?.+^$(){}|[\]\\]/g, (token) => {
    if (token.startsWith('*')) return '.*'
    if (token === '?') return '.'
    return token.length > 1 ? token.replace(/\\/g, '\\\\').replace(/^\[!/, '[^') : `\\${token}`
  })
  try {
    return new RegExp(`^${source}$`, 'su')
  } catch {
    throw new BatchscopeError(
      'USAGE',
      `"${segment}" is not a valid glob.\nWrite each range from low to high, as in [0-9].`,
    )
  }
}

/** A POSIX glob of `*`, `?`, `[…]` and `**`. */
export class Glob {
  private readonly segments: (RegExp | '**')[]

  constructor(pattern: string) {
    this.segments = pattern.split('/').map((segment) => (segment === '**' ? segment : segmentExpression(segment)))
  }

  matches(key: string): boolean {
    return this.positionsAfter(key).has(this.segments.length)
  }

  /** Whether anything inside this folder can match. */
  reachesInto(folder: string): boolean {
    return [...this.positionsAfter(folder)].some((position) => position < this.segments.length)
  }

  /** How many of the pattern's segments the path may have used up. */
  private positionsAfter(key: string): Set<number> {
    const skipping = (positions: Set<number>): Set<number> => {
      for (const position of positions) if (this.segments[position] === '**') positions.add(position + 1)
      return positions
    }
    let positions = skipping(new Set([0]))
    for (const name of key.split('/')) {
      const next = new Set<number>()
      for (const position of positions) {
        const segment = this.segments.at(position)
        if (segment === '**') next.add(position)
        else if (segment?.test(name)) next.add(position + 1)
      }
      positions = skipping(next)
    }
    return positions
  }
}
