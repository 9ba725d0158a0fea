import type { Field } from '../../dataset/sample.js'
import { listOf, suggest } from '../../errors/wording.js'
import { invalid } from '../pipeline/invalid.js'
import type { OutputField } from '../pipeline/op.js'
import { opFor, type OpConfig } from '../registry.js'

/** The columns that a field's ops read. */
export function columnsOf(name: string, ops: readonly OpConfig[], all: readonly Field[]): Field[] {
  const stored = all.filter(({ isMade }) => !isMade)
  const columns = ops.flatMap((config, at) =>
    (opFor(config).columns?.(config, stored) ?? []).map((wanted) => {
      const column = stored.find((field) => field.name === wanted)
      if (column) return column
      const names = stored.map((field) => field.name)
      const braces = opFor(config).makes ? ' Write a brace of the text twice.' : ''
      throw invalid(
        `transforms.${name}[${at}]`,
        `reads "${wanted}", which is no column. ${suggest(wanted, names)}${braces}`,
      )
    }),
  )
  return [...new Set(columns)]
}

/** Whether a field has been replaced by ids and labels. */
export function isSequence({ tokens }: OutputField): boolean {
  return tokens?.prefix !== undefined
}

function mayHoldTokens({ kind, dtype, shape, objects, opaque }: OutputField): boolean {
  return !objects && (opaque === true || (kind === 'tensor' && shape.length === 1 && /^u?int/.test(dtype ?? '')))
}

/** What a batch holds for one field. Columns that were tokenised beforehand are known by `transformers`' names. */
function partsOf(output: OutputField): OutputField[] {
  if (isSequence(output))
    return (['input_ids', 'labels'] as const).map((role) => ({ ...output, name: output.tokens!.prefix + role, role }))
  if (mayHoldTokens(output) && /(^|_)(attention_mask|token_type_ids)$/.test(output.name))
    return [{ ...output, padValue: 0 }]
  const role = mayHoldTokens(output) ? /(?:^|_)(input_ids|labels)$/.exec(output.name)?.[1] : undefined
  return [role ? { ...output, role: role as OutputField['role'] } : output]
}

/** The field whose lengths fill the rows, and those that go with it token by token. */
function markPacked(parts: OutputField[]): void {
  const varied = parts.filter((part) => mayHoldTokens(part) && !part.opaque && part.shape[0] === null)
  const ids = parts.filter(({ role }) => role === 'input_ids')
  const leads = ids.length > 0 ? ids : varied.filter(({ role }) => !role)
  if (leads.length !== 1) {
    const problem =
      leads.length === 0
        ? 'and no field holds tokens.\nAdd a chatTemplate or tokenize op.'
        : `and could pack any of ${listOf(leads.map(({ name }) => `"${name}"`))}.\nLoad one, or join the columns with a template op.`
    throw invalid('collate.kind', `is "pack", ${problem}`)
  }
  const [lead] = leads
  for (const part of parts) {
    const isNamed = part.role !== undefined || (part.name === 'attention_mask' && mayHoldTokens(part))
    const isAlike = !lead.tokens && part.kind === 'tensor' && part.shape.length === 1 && part.shape[0] === null
    if (part === lead || isNamed || isAlike) part.packed = part === lead ? 'leads' : 'follows'
  }
}

/** For each field, the entries that it becomes in a batch. */
export function planParts(outputs: readonly OutputField[], kind: string): OutputField[][] {
  const parts = outputs.map((output) => partsOf(output).map((part) => ({ ...part })))
  const names = new Set<string>()
  for (const { name } of parts.flat()) {
    if (names.has(name)) {
      const giver = outputs.findLast((output, at) => isSequence(output) && parts[at].some((part) => part.name === name))
      throw invalid(
        `transforms.${giver?.name}`,
        `gives "${name}", which another field has too.\nSet "prefix" on the op, or leave the other out with "dataset.fields".`,
      )
    }
    names.add(name)
  }
  if (kind === 'pack') markPacked(parts.flat())
  for (const part of parts.flat()) {
    const mask = part.name.replace(/input_ids$/, 'attention_mask')
    if (part.role === 'input_ids' && !names.has(mask)) part.attentionMask = mask
  }
  return parts
}
