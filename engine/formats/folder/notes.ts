import { wordsOf } from '../../dataset/sample.js'
import { listOf } from '../../errors/wording.js'
import { mediaOf } from '../fields.js'
import type { IndexContext } from '../format.js'
import { questionError, type Offer } from '../question.js'
import { mentionIn } from './names.js'
import { nameOf, withoutExtension } from './tree.js'

const DATA =
  /\.(txt|lst|list|csv|tsv|tab|json|jsonl|ndjson|xml|mat|xlsx?|pkl|np[yz]|parquet|arrow|feather|lab|textgrid)(\.(gz|zst))?$/i
/** These may list every file, and say nothing that a model needs. */
const PAPERWORK = /licen[cs]e|readme|attribution|credits|copying|copyright|changelog|checksum|md5|sha\d/i
const ANNOTATION_WORD = /^(annotations?|annos?|instances|coco|splits?|partitions?|b?boxes)$/
const LABEL_WORD = /labels?$|^(targets?|gt|truth|groundtruth|captions?|transcript(ion)?s?)$/

/**
 * The data files beside the media. `notes` show by their names alone that they describe it: there is one for each
 * sample, or they are named as annotations. A file of labels beside class folders is likely to be the class names.
 */
export function unreadNotes(
  media: readonly string[],
  listed: readonly string[],
  labelled: boolean,
): { notes: string[]; others: string[] } {
  const data =
    listed.length > media.length
      ? listed.filter((key) => DATA.test(key) && !mediaOf(key) && !PAPERWORK.test(nameOf(key)))
      : []
  const stems = new Set(data.length >= media.length / 2 ? media.map((key) => withoutExtension(nameOf(key))) : [])
  // Some are named after the whole name, as `1.jpg.json` is.
  const own = new Set(
    data.filter((key) =>
      [withoutExtension(key), withoutExtension(withoutExtension(key))].some((stem) => stems.has(nameOf(stem))),
    ),
  )
  const others = data.filter((key) => !own.has(key))
  const named = others.filter((key) =>
    wordsOf(nameOf(key)).some((word) => ANNOTATION_WORD.test(word) || (!labelled && LABEL_WORD.test(word))),
  )
  return { notes: [...named, ...(own.size >= media.length / 2 ? own : [])], others }
}

/** Reads the files as their folders say, and no more. */
export function foldersAlone(labelled: boolean): Offer {
  return labelled
    ? { title: 'The folders are the classes', dataset: { labels: 'folders' } }
    : { title: 'The files alone, with no labels', dataset: { labels: 'none' } }
}

/** The tables inside a tar file cannot be opened, so their names must tell. */
export function checkArchiveNotes(
  media: readonly string[],
  members: readonly string[],
  labelled: boolean,
  { root, options }: Pick<IndexContext, 'root' | 'options'>,
): void {
  if (options.labels ?? options.classes) return
  const { notes, others } = unreadNotes(media, members, labelled)
  const lists = others.filter(
    (key) => /\.(csv|tsv|jsonl|parquet)$/i.test(key) || mentionIn(withoutExtension(nameOf(key))),
  )
  const ignored = [...new Set([...notes, ...lists])]
  if (ignored.length === 0) return
  const fix = 'To read those, unpack the archive. To pass over them, set "dataset.labels".'
  throw questionError(root, `it holds ${listOf(ignored, 3)}, which would be ignored`, [foldersAlone(labelled)], fix)
}
