import { Encoded, type Field, type RawValue } from '../../dataset/sample.js'
import { BatchscopeError, rethrowUnlessSampleFault, toBatchscopeError } from '../../errors/errors.js'
import { formatBytes } from '../../errors/wording.js'
import { Tensor } from '../../tensor/tensor.js'
import { readNpyHeader } from '../arrays/npy-header.js'
import { readRows, rowShapeOf } from '../arrays/stored-array.js'
import { stringsOf } from '../arrays/values.js'
import type { ByteSource } from '../../storage/byte-source.js'
import { corruptError } from '../../storage/data-errors.js'
import { labelField, mediaField, mediaOf } from '../fields.js'
import { limitError, LIMITS } from '../../storage/limits.js'
import { lineLimit, SMALL_BYTES } from '../table/budget.js'
import { JsonParser } from '../table/json.js'
import type { Member } from './members.js'

export const WHOLE_NUMBER = /^[-+]?\d{1,18}$/
const UTF8 = new TextDecoder('utf-8', { fatal: true })

/** The field of a WebDataset member, by the last part of its extension. The names are the webdataset library's. */
export function memberField(name: string): Field {
  const extension = name.slice(name.lastIndexOf('.') + 1)
  const media = mediaOf(`.${extension}`)
  if (media) return mediaField(name, media)
  if (['cls', 'cls2'].includes(extension)) return labelField(name)
  if (['txt', 'text', 'transcript'].includes(extension)) return { name, kind: 'text', dtype: 'string', shape: [] }
  if (['json', 'jsn'].includes(extension)) return { name, kind: 'json', dtype: null, shape: [] }
  if (extension === 'npy') return { name, kind: 'any', dtype: null, shape: [] }
  return { name, kind: 'bytes', dtype: 'bytes', shape: [] }
}

function placeOf(source: ByteSource, { name }: Member): string {
  return `${name} in ${source.name}`
}

export async function memberBytes(source: ByteSource, member: Member): Promise<Uint8Array> {
  if (member.size <= LIMITS.valueBytes) return source.read(member.offset, member.size)
  throw limitError(placeOf(source, member), `it is over the limit of ${formatBytes(LIMITS.valueBytes)}`)
}

export async function memberText(source: ByteSource, member: Member): Promise<string> {
  if (member.size > SMALL_BYTES && member.size > lineLimit()) {
    throw limitError(placeOf(source, member), `it is over the limit of ${formatBytes(lineLimit())} for text`)
  }
  const bytes = await memberBytes(source, member)
  try {
    return UTF8.decode(bytes)
  } catch {
    throw corruptError(placeOf(source, member), 'it is not UTF-8 text', 'Save it as UTF-8, or exclude the sample.')
  }
}

export function memberNpyHeader(source: ByteSource, member: Member): ReturnType<typeof readNpyHeader> {
  return readNpyHeader(source, placeOf(source, member), member.offset, member.offset + member.size)
}

async function memberArray(source: ByteSource, member: Member): Promise<RawValue> {
  const { shape, ...layout } = await memberNpyHeader(source, member)
  if (member.size > LIMITS.valueBytes) await memberBytes(source, member)
  // The whole array is one row of an array with one more axis, in either order.
  const asRow = { ...layout, shape: [1, ...shape] }
  const tensor = Tensor.zeros(layout.dtype, rowShapeOf(asRow))
  await readRows(source, asRow, 0, tensor.bytes)
  return layout.characters === undefined ? tensor : stringsOf(tensor, placeOf(source, member))
}

async function memberLabel(source: ByteSource, member: Member, labels?: Map<string, number>): Promise<bigint> {
  const text = (await memberText(source, member)).trim()
  const label = labels ? labels.get(text) : WHOLE_NUMBER.exec(text)?.[0]
  if (label !== undefined) return BigInt(label)
  const cause = `it holds ${JSON.stringify(text.slice(0, 40))}, which is not a class ${labels ? 'name' : 'number'}`
  throw corruptError(placeOf(source, member), cause, 'Mend it, or exclude the sample.')
}

async function memberJson(source: ByteSource, member: Member, onWholeFloat?: () => void): Promise<RawValue> {
  const text = await memberText(source, member)
  try {
    const parser = new JsonParser()
    const value = parser.parse(text)
    if (parser.isWholeFloat(value)) onWholeFloat?.()
    return value
  } catch (thrown) {
    rethrowUnlessSampleFault(thrown)
    const { code, message } = toBatchscopeError(thrown)
    const advice = `Cannot read ${placeOf(source, member)}: ${message}.\nMend it, or exclude the sample.`
    throw new BatchscopeError(code, advice, { path: source.name })
  }
}

/** `labels` is given where the field's members hold class names. `onWholeFloat` hears of JSON such as 1.0. */
export async function memberValue(
  source: ByteSource,
  member: Member,
  { kind }: Field,
  labels?: Map<string, number>,
  onWholeFloat?: () => void,
): Promise<RawValue> {
  if (kind === 'image' || kind === 'audio') return new Encoded(kind, await memberBytes(source, member))
  if (kind === 'label') return memberLabel(source, member, labels)
  if (kind === 'text') return memberText(source, member)
  if (kind === 'json') return memberJson(source, member, onWholeFloat)
  return kind === 'bytes' ? memberBytes(source, member) : memberArray(source, member)
}
