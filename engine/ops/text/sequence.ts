import type { ZodInt, ZodOptional, ZodString } from 'zod'
import { Tensor } from '../../tensor/tensor.js'
import type { OpContext, OutputField } from '../pipeline/op.js'
import type { SchemaKit } from '../pipeline/schema-kit.js'
import { pythonLength } from './python-text.js'
import { IGNORED, type EncodedText, type Span } from './types.js'

/** The value of a field that has become a model's inputs. */
export type Sequence = Record<'input_ids' | 'labels', Tensor<'int64'>>

/** The parameters that both ops of tokens have. */
export function tokenParameters({ z }: SchemaKit): { maxLength: ZodOptional<ZodInt>; prefix: ZodOptional<ZodString> } {
  return {
    maxLength: z.int().min(1).optional().describe('The most tokens that are kept.'),
    prefix: z.string().optional().describe('Goes before "input_ids" and "labels", where two fields give those.'),
  }
}

/** With a `prefix`, if only an empty one, the field is replaced by ids and labels. */
export function tokensOutput({ name }: OutputField, path: string, prefix?: string): OutputField {
  return { name, kind: 'tensor', dtype: 'int64', shape: [null], tokens: { path, prefix } }
}

/** Writes both halves of each number, since making a BigInt of it is slow. */
export function idTensor(ids: ArrayLike<number>): Tensor<'int64'> {
  const words = new Int32Array(2 * ids.length)
  for (let at = 0; at < ids.length; at++) {
    words[2 * at] = ids[at]
    words[2 * at + 1] = ids[at] < 0 ? -1 : 0
  }
  return new Tensor('int64', [ids.length], words)
}

/** The run of tokens, among those of `within`, that hold any of a span's characters. Asking for all offsets is slow. */
export function tokensIn(span: Span, text: string, { spanOf }: EncodedText, within: Span): Span {
  const [start, end] = span.map((at) => pythonLength(text.slice(0, at)))
  const firstThat = (holds: (own: Span) => boolean): number => {
    let [low, high] = within
    while (low < high) {
      const middle = (low + high) >> 1
      if (holds(spanOf(middle))) high = middle
      else low = middle + 1
    }
    return low
  }
  const first = firstThat(([, to]) => to > start)
  return [first, start < end ? firstThat(([from]) => from >= end) : first]
}

/** The ids of the tokens in the spans, and no label elsewhere. */
export function labelsWithin(spans: readonly Span[], text: string, encoded: EncodedText): number[] {
  const { ids } = encoded
  const labels = Array<number>(ids.length).fill(IGNORED)
  for (const span of spans) {
    const [first, end] = tokensIn(span, text, encoded, [0, ids.length])
    for (let at = first; at < end; at++) labels[at] = ids[at]
  }
  return labels
}

export interface Limit {
  maxLength?: number
  cutsStart: boolean
  pad?: number
}

/** Cuts each list to the limit, keeping the special tokens that frame it, and notes the cut in the context. */
export function truncated(
  lists: number[][],
  { maxLength = Infinity, cutsStart, pad }: Limit,
  [before, after]: readonly [number, number],
  context: OpContext,
): Tensor<'int64'>[] {
  const { length } = lists[0]
  const cut = Math.max(0, length - maxLength)
  const cutAt = cut === 0 ? length : cutsStart ? before : length - cut - after
  context.tokens = { pad, cut, cutAt }
  return lists.map((list) => idTensor(cut > 0 ? list.toSpliced(cutAt, cut) : list))
}
