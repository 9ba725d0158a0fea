import { dictionary } from '../../codegen/literals.js'
import { bound, pythonPath } from '../../codegen/python-code.js'
import { joinLocation } from '../../storage/location.js'
import { readWholeFile } from '../../storage/storage.js'
import { encodingOf } from '../../storage/text.js'
import type { PythonContext, PythonReader } from '../python-form.js'
import { stringAt, type StringTable } from '../string-table.js'
import type { AnnotatedState } from './state.js'

function unpack(table: StringTable | undefined): string[] | undefined {
  return table && Array.from({ length: table.offsets.length - 1 }, (_, at) => stringAt(table, at))
}

/** Those of the files that are not UTF-8. */
async function encodingsOf({ root, notes, details }: AnnotatedState): Promise<Record<string, string>> {
  const entries = details?.format === 'coco' ? [details.objects, details.keypoints, details.captions] : []
  const encodings = entries.flatMap((each) => (each ? [[each.file.key, each.file.encoding] as const] : []))
  for (const key of unpack(notes)?.filter(Boolean) ?? [])
    encodings.push([key, await encodingOf([await readWholeFile(joinLocation(root, key), root)])])
  return Object.fromEntries(encodings.filter(([, encoding]) => encoding !== 'utf-8'))
}

/** Python reads the annotations itself. Which files go together is written down, as the rules for that are long. */
export async function python({ source, split, description, fields, exif }: PythonContext): Promise<PythonReader> {
  const { keys, notes, masks, details, relabelled, declaredSize } = description.state as AnnotatedState
  const encodings = await encodingsOf(description.state as AnnotatedState)
  const listed = { version: 1, keys: unpack(keys), notes: unpack(notes), masks: unpack(masks), encodings }
  const listing = {
    name: `samples-${Object.keys(source.splits).indexOf(split)}.json`,
    text: `${JSON.stringify(listed)}\n`,
  }
  const upright = exif === 'apply' || (exif === 'auto' && description.fields[0].upright === true)
  const common = {
    listing: pythonPath(listing.name),
    upright,
    declared: declaredSize,
    labels: relabelled && dictionary([...relabelled]),
  }
  if (details?.format === 'yolo')
    return { open: bound('annotations.Yolo', { ...common, keypoint_shape: details.keypointShape }), listing }
  if (!details) return { open: bound(notes ? 'annotations.Voc' : 'annotations.Annotated', common), listing }
  const keypoints = fields.includes('keypoints') ? details.keypoints : undefined
  const open = bound('coco.Coco', {
    ...common,
    file: details.objects!.file.key,
    masks: fields.includes('masks') || undefined,
    keypoints: keypoints?.file.key,
    keypoint_count: keypoints?.count,
    captions: fields.includes('captions') ? details.captions?.file.key : undefined,
  })
  return { open, listing }
}
