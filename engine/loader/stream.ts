import { collate, type CollateOptions } from '../collate/collate.js'
import { NumberTypes } from '../collate/number-types.js'
import type { Sample, Value } from '../dataset/sample.js'
import { Generator } from '../sampling/generator.js'
import { checkWhole } from './plan/loader-plan.js'

type Items<T> = AsyncIterable<T> | Iterable<T>

export interface BatchOptions extends CollateOptions {
  dropLast?: boolean
}

/**
 * Items of unknown number, with steps that run in the calling thread. Nothing is pulled from the source until it is
 * asked for, and leaving the loop closes the source. Each iteration runs the steps again.
 */
export class Stream<T> implements AsyncIterable<T> {
  private constructor(private readonly open: () => AsyncGenerator<T, void>) {}

  /** Give a function to make a stream that can be iterated more than once from a generator. */
  static from<T>(source: Items<T> | (() => Items<T>)): Stream<T> {
    return new Stream(async function* () {
      yield* typeof source === 'function' ? source() : source
    })
  }

  [Symbol.asyncIterator](): AsyncGenerator<T, void> {
    return this.open()
  }

  flatMap<U>(expand: (item: T, position: number) => Items<U> | Promise<Items<U>>): Stream<U> {
    return this.through(async function* (items) {
      let position = 0
      for await (const item of items) yield* await expand(item, position++)
    })
  }

  map<U>(convert: (item: T, position: number) => U | Promise<U>): Stream<U> {
    return this.flatMap(async (item, position) => [await convert(item, position)])
  }

  filter(keep: (item: T, position: number) => boolean | Promise<boolean>): Stream<T> {
    return this.flatMap(async (item, position) => ((await keep(item, position)) ? [item] : []))
  }

  /** Shuffles through a buffer of `size` items. Iteration number n of this stream uses the seed `seed + n`. */
  shuffle(size: number, { seed = 0 }: { seed?: number } = {}): Stream<T> {
    checkWhole('The shuffle buffer', size, 1)
    let epoch = 0
    return this.through(async function* (items) {
      const random = new Generator(seed + epoch++)
      const buffer: T[] = []
      const draw = (): T => {
        const at = random.below(buffer.length)
        const item = buffer[at]
        buffer[at] = buffer[buffer.length - 1]
        buffer.pop()
        return item
      }
      for await (const item of items) if (buffer.push(item) === size) yield draw()
      while (buffer.length > 0) yield draw()
    })
  }

  /** Collates every `size` items, as `collate` does. */
  batch(
    size: number,
    { dropLast, ...options }: BatchOptions = {},
  ): Stream<T extends Record<string, unknown> ? Sample : Value> {
    checkWhole('The batch size', size, 1)
    const types = new NumberTypes()
    const batchOf = (group: T[]): Value => types.steady(collate(group, options))
    const batches = this.through(async function* (items) {
      const group: T[] = []
      for await (const item of items) if (group.push(item) === size) yield batchOf(group.splice(0))
      if (group.length > 0 && !dropLast) yield batchOf(group)
    })
    return batches as ReturnType<Stream<T>['batch']>
  }

  /** Pulls ahead of the consumer, by at most `count` items. */
  prefetch(count: number): Stream<T> {
    checkWhole('The prefetch', count, 1)
    return this.through(async function* (items) {
      const ahead: Promise<IteratorResult<T, void>>[] = []
      let left = false
      let pulling = false
      const pull = async (previous?: Promise<unknown>): Promise<IteratorResult<T, void>> => {
        await previous
        if (left) return { done: true, value: undefined }
        pulling = true
        return items.next().finally(() => (pulling = false))
      }
      const order = (): void => {
        const next = pull(ahead.at(-1))
        // An error is raised when its item's turn comes.
        next.catch(() => undefined)
        ahead.push(next)
      }
      try {
        while (ahead.length < count) order()
        for (let result = await ahead.shift()!; !result.done; result = await ahead.shift()!) {
          order()
          yield result.value
        }
      } finally {
        left = true
        // A source closes only after the pull that it is in, which on a quiet socket may be never.
        const closed = items.return()
        if (pulling) closed.catch(() => undefined)
        else await closed
      }
    })
  }

  private through<U>(step: (items: AsyncGenerator<T, void>) => AsyncGenerator<U, void>): Stream<U> {
    return new Stream(() => step(this.open()))
  }
}
