import { dictionary, type Code } from '../../codegen/literals.js'
import { bound, unless, unsupported } from '../../codegen/python-code.js'
import type { CollateConfig } from '../../collate/options.js'
import { paddedAxes, padsOnLeft, padValueOf } from '../../collate/pad.js'
import { loadTokenizer } from '../../ops/host/tokenizer.js'
import type { OutputField } from '../../ops/pipeline/op.js'
import { checkPadding } from '../../tensor/padding.js'

/** Undefined where nothing is padded, and the samples are only stacked. */
function padder(collate: CollateConfig, fields: readonly OutputField[]): Code | undefined {
  const padded = fields.flatMap((field) => {
    if (field.opaque && collate.kind === 'pad') {
      throw unsupported(`padding "${field.name}", whose dtype or rank varies`, 'Leave it out of "dataset.fields"')
    }
    const [axes, value] = [paddedAxes(field.shape.length, collate, field), padValueOf(collate, field)]
    if (axes.length > 0) checkPadding(field, value)
    return axes.length > 0 ? [{ ...field, axes, value }] : []
  })
  if (padded.length === 0 && collate.kind !== 'pad') return undefined
  const namesOf = (chosen: readonly OutputField[]): string[] | undefined =>
    unless(
      chosen.map(({ name }) => name),
      [],
    )
  const masked = padded.flatMap(({ name, attentionMask }) => (attentionMask ? [[name, attentionMask] as const] : []))
  return bound('padding.pad_samples', {
    axes: dictionary(padded.map(({ name, axes }) => [name, axes])),
    values: dictionary(padded.filter(({ value }) => value !== 0).map(({ name, value }) => [name, value])),
    objects: namesOf(fields.filter((field) => field.objects)),
    masks: unless(collate.kind === 'pad', true),
    left: namesOf(padded.filter((field) => padsOnLeft(field.axes, collate, field))),
    attention_masks: masked.length > 0 ? dictionary(masked) : undefined,
  })
}

function packer(collate: CollateConfig, fields: readonly OutputField[]): Code {
  const packed = ['leads', 'follows'].flatMap((kind) => fields.filter((field) => field.packed === kind))
  for (const field of packed) checkPadding(field, padValueOf(collate, field))
  return bound('packing.pack_samples', {
    length: collate.length,
    values: dictionary(packed.map((field) => [field.name, padValueOf(collate, field)])),
    labels: unless(
      packed.filter(({ role }) => role === 'labels').map(({ name }) => name),
      [],
    ),
    others: padder(
      collate,
      fields.filter((field) => !field.packed),
    ),
  })
}

/** Undefined for stacking, which is the default. `parts` are the entries of a batch. */
export async function collator(collate: CollateConfig, parts: readonly OutputField[]): Promise<Code | undefined> {
  if (collate.device === 'webgpu') throw unsupported('collate.device "webgpu"', 'Set it to "cpu"')
  if (collate.kind === 'module') {
    throw unsupported(`the "module" collator, which is JavaScript (${collate.path})`, 'Use "stack" or "pad"')
  }
  const fields: OutputField[] = []
  for (const part of parts) {
    const holdsIds = part.tokens && part.role !== 'labels'
    fields.push(holdsIds ? { ...part, padValue: (await loadTokenizer(part.tokens!.path)).pad } : part)
  }
  return (collate.kind === 'pack' ? packer : padder)(collate, fields)
}
