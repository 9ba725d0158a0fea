import { BatchscopeError } from '../../errors/errors.js'
import { numbersIn } from '../../inspect/objects/object-fields.js'
import { summariseLengths } from '../../inspect/text/lengths.js'
import { countTokens } from '../../loader/plan/count-tokens.js'
import type { LoaderPlan } from '../../loader/plan/loader-plan.js'
import type { BatchLoader, LentBatch } from '../../loader/types.js'
import type { OutputField } from '../../ops/pipeline/op.js'
import type { FieldPlan } from '../../ops/pipeline/plan.js'
import { Tensor } from '../../tensor/tensor.js'
import type { TokenField, TokenLengths } from '../calls/tokens.js'
import { packBatch } from './entries.js'
import type { TokenRowsRequest } from './token-rows-task.js'

const MOST_COUNTED = 4000

function holdsIds({ role, tokens, packed, dtype }: OutputField): boolean {
  if (dtype?.includes('float')) return false
  return role === 'input_ids' || packed === 'leads' || (tokens !== undefined && role === undefined)
}

/** The entries of a batch that are shown as tokens. The user's collator may have made something else of them. */
export function tokenFieldsOf({ fields }: LoaderPlan, { values }: LentBatch): TokenField[] {
  return fields.flatMap(({ input, parts }) =>
    parts
      .filter(holdsIds)
      .filter(({ name }) => values[name] instanceof Tensor && values[name].shape.length === 2)
      .map(({ name }) => ({ name, source: input.name })),
  )
}

/** The entries that the tokens' own view covers, or that have no row for each sample. */
export function entriesOfTokens({ fields }: LoaderPlan, shown: readonly TokenField[]): Set<string | undefined> {
  const parts = fields.flatMap((plan) =>
    plan.parts.filter(({ packed }) => packed ?? shown.some(({ source }) => source === plan.input.name)),
  )
  return new Set(parts.flatMap(({ name, attentionMask, packed }) => [name, attentionMask, packed && 'position_ids']))
}

function planOf({ fields }: LoaderPlan, name: string): [FieldPlan, OutputField] {
  for (const plan of fields)
    for (const part of plan.parts) if (part.name === name && holdsIds(part)) return [plan, part]
  throw new BatchscopeError('USAGE', `The batch has no tokens in "${name}".`)
}

export function rowsRequest(
  plan: LoaderPlan,
  loader: BatchLoader,
  batch: LentBatch,
  name: string,
  first: number,
): Omit<TokenRowsRequest, 'opened'> {
  const [{ input }, part] = planOf(plan, name)
  const keys = numbersIn(batch.values.__index__).map((index) => loader.key(index))
  const notes = Object.hasOwn(batch.tokens, input.name) ? batch.tokens[input.name] : undefined
  return { batch: packBatch(batch), part, keys, notes, first }
}

/** Counts a field's tokens once, and then tells what any limit would make of them. */
export class LengthCounter {
  private readonly counted = new Map<string, Promise<Float64Array>>()

  constructor(private readonly signal: AbortSignal) {}

  async lengths(plan: LoaderPlan, loader: BatchLoader, name: string, maxLength?: number): Promise<TokenLengths> {
    if (!this.counted.has(name)) this.counted.set(name, this.count(plan, loader, name))
    const whole = await this.counted.get(name)!
    return { ...summariseLengths(whole, maxLength, loader.settings), counted: whole.length, total: loader.keptSamples }
  }

  private async count(plan: LoaderPlan, loader: BatchLoader, name: string): Promise<Float64Array> {
    const { kept, settings } = loader
    const length = Math.min(kept.length, MOST_COUNTED)
    const indices = Uint32Array.from({ length }, (_, at) => kept[Math.floor((at * kept.length) / length)])
    const counted = { description: plan.description, plan: planOf(plan, name)[0], seed: settings.seed, indices }
    const { lengths, cuts } = await countTokens(counted, { signal: this.signal })
    return Float64Array.from(lengths, (own, at) => own + cuts[at])
  }
}
