import { mayMove, noteSpelling } from '../../dataset/as-written.js'
import type { Value } from '../../dataset/sample.js'
import { BatchscopeError } from '../../errors/errors.js'
import { LIMITS } from '../../storage/limits.js'
import { HEAP_BYTES, oversizedValue, SMALL_BYTES } from './budget.js'

export type JsonObject = Record<string, Value>

const WORDS: [string, Value][] = [
  ['true', true],
  ['false', false],
  ['null', null],
  // Python's json module writes these three.
  ['NaN', NaN],
  ['Infinity', Infinity],
  ['-Infinity', -Infinity],
]
const NUMBER = /-?(?:0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?/y
/** Python's own limit. Parsing a longer integer takes quadratic time. */
const MAX_INTEGER_DIGITS = 4300
const [QUOTE, COMMA, MINUS, POINT, ZERO, COLON, BACKSLASH] = Buffer.from('",-.0:\\')
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT, LETTER_E] = Buffer.from('[]{}e')

/** Plain assignment would treat a key named `__proto__` as the prototype. */
export function putMember<T>(target: Record<string, T>, key: string, value: T): void {
  if (key !== '__proto__') target[key] = value
  else Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true })
}

/** `JSON.parse` rounds integers above 2⁵³ and cannot tell 1 from 1.0. Here such integers are bigints. */
export class JsonParser {
  /** Whether the current member holds a number written with a fraction or an exponent. */
  sawFraction = false
  /** Whether the latest number was written so. */
  private wasFloat = false
  private text = ''
  private at = 0
  /** What the values so far take on the heap, and how much of that is known to be allowed. */
  private heapBytes = 0
  private allowedBytes = 0

  parse(text: string): Value {
    this.begin(text)
    const value = this.value(0, true)
    this.finish()
    return value
  }

  /** Parses an object without building it. Its lists are taken for tensors, but under a key that `staysJson`. */
  members(text: string, visit: (key: string, value: Value) => void, staysJson?: (key: string) => boolean): void {
    this.begin(text)
    if (this.peek() !== OPEN_OBJECT) this.fail('"{"')
    for (let more = this.enter(CLOSE_OBJECT, 0); more; more = this.advance(CLOSE_OBJECT)) {
      this.sawFraction = false
      const key = this.key()
      visit(key, this.value(1, staysJson?.(key)))
    }
    this.finish()
  }

  private begin(text: string): void {
    this.text = text
    this.at = this.heapBytes = 0
    this.allowedBytes = SMALL_BYTES
  }

  private checkMemory(): void {
    const excess = oversizedValue(this.heapBytes)
    if (excess) throw new BatchscopeError('LIMIT_EXCEEDED', excess)
    this.allowedBytes += SMALL_BYTES / 8
  }

  private finish(): void {
    if (!Number.isNaN(this.peek())) this.fail('the end')
  }

  private fail(expected: string): never {
    const found = this.at < this.text.length ? JSON.stringify(this.text.slice(this.at, this.at + 12)) : 'the end'
    const message = `invalid JSON at character ${this.at + 1}: expected ${expected}, found ${found}`
    throw new BatchscopeError('DATA_CORRUPT', message)
  }

  /** The next character that is not white space, or NaN at the end. */
  private peek(): number {
    for (; this.at < this.text.length; this.at++) {
      const code = this.text.charCodeAt(this.at)
      if (code !== 32 && code !== 9 && code !== 10 && code !== 13) return code
    }
    return NaN
  }

  /** Steps into a list or object. False when it is empty. */
  private enter(closer: number, depth: number): boolean {
    if (depth >= LIMITS.nesting) {
      throw new BatchscopeError('LIMIT_EXCEEDED', `JSON nested deeper than the limit of ${LIMITS.nesting} levels`)
    }
    this.at++
    if (this.peek() !== closer) return true
    this.at++
    return false
  }

  /** Steps past an item. False when it was the last. */
  private advance(closer: number): boolean {
    const code = this.peek()
    if (code !== COMMA && code !== closer) this.fail(`"," or "${String.fromCharCode(closer)}"`)
    this.at++
    return code === COMMA
  }

  private key(): string {
    if (this.peek() !== QUOTE) this.fail('a key in double quotes')
    const key = this.string()
    if (this.peek() !== COLON) this.fail('":"')
    this.at++
    return key
  }

  private value(depth: number, isNoted = false): Value {
    const code = this.peek()
    this.heapBytes += code === OPEN_LIST || code === OPEN_OBJECT ? HEAP_BYTES.container : HEAP_BYTES.scalar
    if (this.heapBytes > this.allowedBytes) this.checkMemory()
    if (code === QUOTE) return this.string()
    if (code === OPEN_LIST) return this.list(depth, isNoted)
    if (code === OPEN_OBJECT) return this.object(depth)
    return (code < COLON ? (this.shortNumber() ?? this.number()) : undefined) ?? this.word()
  }

  /** Whether the value that was parsed last is a number such as 1.0. */
  isWholeFloat(latest: Value): boolean {
    return this.wasFloat && Number.isInteger(latest)
  }

  /** Lists that become tensors are long, and need no note. */
  private list(depth: number, isNoted: boolean): Value[] {
    const list: Value[] = []
    let floats: number[] | undefined
    for (let more = this.enter(CLOSE_LIST, depth); more; more = this.advance(CLOSE_LIST)) {
      const item = this.value(depth + 1, isNoted)
      if (isNoted && this.isWholeFloat(item)) (floats ??= []).push(list.length)
      list.push(item)
    }
    return noteSpelling(list, floats && { floats })
  }

  private object(depth: number): JsonObject {
    const object: JsonObject = {}
    let floats: string[] | undefined
    let order: string[] | undefined
    for (let more = this.enter(CLOSE_OBJECT, depth); more; more = this.advance(CLOSE_OBJECT)) {
      this.heapBytes += HEAP_BYTES.container
      const key = this.key()
      const member = this.value(depth + 1, true)
      if (this.isWholeFloat(member)) (floats ??= []).push(key)
      if (mayMove(key)) order ??= Object.keys(object)
      order?.push(key)
      putMember(object, key, member)
    }
    return noteSpelling(object, (floats ?? order) && { floats, order })
  }

  private string(): string {
    const { text, at: start } = this
    let end = start
    for (let escaped = true; escaped;) {
      end = text.indexOf('"', end + 1)
      if (end < 0) this.fail('a string that ends')
      escaped = false
      for (let before = end - 1; text.charCodeAt(before) === BACKSLASH; before--) escaped = !escaped
    }
    let content = text.slice(start + 1, end)
    try {
      if (content.includes('\\')) content = JSON.parse(text.slice(start, end + 1)) as string
    } catch {
      this.fail('a string with valid escapes')
    }
    this.at = end + 1
    return content
  }

  /** Up to 15 digits and no exponent: both sides of the division are exact, so it rounds correctly. */
  private shortNumber(): number | undefined {
    const { text } = this
    const negative = text.charCodeAt(this.at) === MINUS
    const start = this.at + Number(negative)
    let digits = 0
    let scale = 0
    let end = start
    for (; end - start < 16; end++) {
      const code = text.charCodeAt(end)
      if (code >= ZERO && code < COLON) {
        digits = digits * 10 + (code - ZERO)
        scale *= 10
      } else if (code === POINT && scale === 0 && end > start) scale = 1
      else break
    }
    const padded = text.charCodeAt(start) === ZERO && end > start + 1 && text.charCodeAt(start + 1) !== POINT
    if (end === start || end - start > 15 || scale === 1 || padded) return undefined
    if ((text.charCodeAt(end) | 32) === LETTER_E) return undefined
    this.at = end
    this.wasFloat = scale !== 0
    if (scale === 0) return negative ? 0 - digits : digits
    this.sawFraction = true
    return (negative ? -digits : digits) / scale
  }

  private number(): number | bigint | undefined {
    NUMBER.lastIndex = this.at
    const match = NUMBER.exec(this.text)
    if (!match) return undefined
    const [text, fraction, exponent] = match
    const value = Number(text)
    const whole = !fraction && !exponent
    if (whole && text.length > MAX_INTEGER_DIGITS) this.fail(`an integer of at most ${MAX_INTEGER_DIGITS} digits`)
    this.at += text.length
    this.wasFloat = !whole
    this.sawFraction ||= !whole
    return whole && !Number.isSafeInteger(value) ? BigInt(text) : value
  }

  private word(): Value {
    const [word, value] = WORDS.find(([word]) => this.text.startsWith(word, this.at)) ?? this.fail('a value')
    this.at += word.length
    this.sawFraction ||= typeof value === 'number'
    return value
  }
}

/** Errors are coded, and their message is a clause for the caller to place: "invalid JSON at character 3: …". */
export function parseJson(text: string): Value {
  return new JsonParser().parse(text)
}
