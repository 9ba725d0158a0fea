import { numbersIn } from '../../inspect/objects/object-fields.js'
import type { Packed } from '../../loader/memory/packing.js'
import { loadTokenizer } from '../../ops/host/tokenizer.js'
import type { OutputField } from '../../ops/pipeline/op.js'
import type { TokenNote, Tokenizer } from '../../ops/text/types.js'
import { Tensor } from '../../tensor/tensor.js'
import type { TokenPage, TokenRow, TokenRun } from '../calls/tokens.js'
import { unpackBatch, type BatchValues } from './entries.js'

/** As many as a page can lay out at once. */
const TOKENS_A_PAGE = 8192
const MOST_ROWS = 32
const BROKEN = '\ufffd'

export interface TokenRowsRequest {
  batch: Packed
  part: OutputField
  /** For each sample. */
  keys: string[]
  notes?: TokenNote[]
  first: number
  /** Tells one loader from the next, for which the tokenizer's files may have changed. */
  opened: string
}

let loaded: { key: string; tokenizer: Tokenizer } | undefined

/** A decoder treats a text's first token apart, so each is decoded after another. */
async function piecesOf(ids: number[], tokenizer?: Tokenizer): Promise<string[]> {
  if (!tokenizer) return ids.map((id) => `${id} `)
  const anchor = (await tokenizer.encode('a', false)).ids
  const skipped = (await tokenizer.decode(anchor)).length
  const decode = async (run: number[]): Promise<string> =>
    run.some((id) => id < 0) ? `${run.join(' ')} ` : (await tokenizer.decode([...anchor, ...run])).slice(skipped)
  const known = new Map(await Promise.all(Array.from(new Set(ids), async (id) => [id, await decode([id])] as const)))
  const pieces = ids.map((id) => known.get(id)!)
  for (let start = 0, end = 2; end <= ids.length; end++) {
    while (start < end - 1 && (!pieces[start].endsWith(BROKEN) || end - start > 4)) start++
    if (start === end - 1) continue
    const joined = await decode(ids.slice(start, end))
    if (!joined.includes(BROKEN)) pieces.fill('', start, end)[end - 1] = joined
  }
  return pieces
}

/** Each of a row's samples, by its place in the batch, with where it starts and ends. */
function runsIn(batch: BatchValues, { name, packed, role }: OutputField, row: number, width: number): number[][] {
  if (packed) {
    const lengths = numbersIn(batch[`${name}__lengths`])
    let end = 0
    return numbersIn(batch.__row__).flatMap((own, at) => (own === row ? [[at, end, (end += lengths[at])]] : []))
  }
  const mask = batch[`${name}__mask`] ?? (role ? batch[name.replace(/input_ids$/, 'attention_mask')] : undefined)
  const real = mask instanceof Tensor ? numbersIn(mask.row(row)) : Array<number>(width).fill(1)
  return [[row, Math.max(0, real.indexOf(1)), real.lastIndexOf(1) + 1]]
}

/** Reads a page of rows from the batch's own tensors, so that the window shows what the model would get. */
export default async function tokenRows(request: TokenRowsRequest): Promise<TokenPage> {
  const { part, keys, notes } = request
  const batch = unpackBatch(request.batch)
  const path = part.tokens?.path
  const key = `${request.opened} ${path}`
  if (path !== undefined && loaded?.key !== key) loaded = { key, tokenizer: await loadTokenizer(path) }
  const tokenizer = path === undefined ? undefined : loaded!.tokenizer
  const special = new Set(tokenizer?.added.values())
  const entry = batch[part.name] as Tensor
  const [total, width] = entry.shape
  const labels = part.role === 'input_ids' ? batch[part.name.replace(/input_ids$/, 'labels')] : undefined
  const hasLabels = labels instanceof Tensor && String(labels.shape) === String(entry.shape)
  const indices = numbersIn(batch.__index__)
  const perPage = Math.max(1, Math.min(MOST_ROWS, Math.floor(TOKENS_A_PAGE / width)))
  const first = Math.floor(Math.min(request.first, total - 1) / perPage) * perPage
  const rows: TokenRow[] = []
  for (let row = first; row < Math.min(total, first + perPage); row++) {
    const all = numbersIn(entry.row(row))
    const trained = hasLabels ? numbersIn(labels.row(row)).map((label) => label >= 0) : undefined
    const runs = runsIn(batch, part, row, width)
    const samples: TokenRun[] = []
    for (const [at, start, end] of runs) {
      const ids = all.slice(start, end)
      const { cut = 0, cutAt = 0 } = notes?.[at] ?? {}
      const [pieces, isSpecial] = [await piecesOf(ids, tokenizer), ids.map((id) => special.has(id))]
      samples.push({
        index: indices[at],
        key: keys[at],
        ids,
        pieces,
        isSpecial,
        isTrained: trained?.slice(start, end),
        cut,
        cutAt,
      })
    }
    const padding: TokenRow['padding'] = [runs[0][1], width - runs.at(-1)![2]]
    const [pad] = await piecesOf([all.at(padding[0] > 0 ? 0 : -1) ?? 0], tokenizer)
    rows.push({ row, samples, padding, pad })
  }
  return { rows, total, perPage, width }
}
