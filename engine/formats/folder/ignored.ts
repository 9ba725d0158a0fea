import { BatchscopeError } from '../../errors/errors.js'
import { listOf } from '../../errors/wording.js'
import { MediaNames } from '../derived/find-template.js'
import { mediaOf } from '../fields.js'
import type { Format, IndexContext } from '../format.js'
import { questionError, type Offer } from '../question.js'
import { nameOffers } from './label-pattern.js'
import { splitListsAmong, tableOffers } from './list-offers.js'
import { mayListMedia, readList, type MediaList } from './lists.js'
import { foldersAlone, unreadNotes } from './notes.js'

const FILES_READ = 24
/** What a competition gives as a sample of a submission has no true labels. */
const SUBMISSION = /submission[^/]*$/i
const FIX =
  'Read a table with "dataset.media", or lists with "dataset.splitLists". To pass over them, set "dataset.labels".'

async function listsAmong(candidates: string[], media: readonly string[], context: IndexContext): Promise<MediaList[]> {
  const depth = (key: string): number => key.split('/').length
  const tried = candidates
    .filter((key) => mayListMedia(key, context) && !SUBMISSION.test(key))
    .sort((a, b) => depth(a) - depth(b))
  if (tried.length === 0) return []
  const names = new MediaNames(media)
  const lists = []
  for (const key of tried.slice(0, FILES_READ)) lists.push(await readList(key, names, context))
  return lists.filter((list) => list !== undefined)
}

/**
 * Stops where a table, a list or annotations of the media would be ignored. `outcome` is whether the folders alone
 * give labels, or the question that they raise.
 */
export async function checkNothingIgnored(context: IndexContext, outcome: boolean | BatchscopeError): Promise<void> {
  const { root, keys, listed, origin, options } = context
  const { notes, others } = unreadNotes(keys, listed, outcome === true)
  const lists = await listsAmong(others, keys, context)
  const ignored = [...new Set([...lists.map(({ key }) => key), ...notes])]
  if (ignored.length === 0) return
  const asked = outcome instanceof BatchscopeError ? outcome : undefined
  const ofFolders: Offer[] = asked
    ? (asked.details.readings ?? []).map(({ title, dataset }) => ({
        title,
        dataset: { labels: 'folders', ...dataset },
      }))
    : [...(outcome ? [] : nameOffers(keys)), foldersAlone(outcome === true)]
  const splitLists = splitListsAmong(lists)
  const byLists = ofFolders.slice(0, splitLists ? 2 : 0).map(({ title, dataset }) => ({
    title: `${title}, split by ${listOf(Object.values(splitLists!), 3)}`,
    dataset: { ...dataset, splitLists },
  }))
  const byTables = origin === 'folder' || options.files ? tableOffers(lists, keys) : []
  const cause = `${listOf(ignored, 3)} ${ignored.length > 1 ? 'describe' : 'describes'} its ${mediaOf(keys[0])} files, and would be ignored`
  // Where folders or names give the labels, a list need only give the split.
  const likeliest =
    outcome === true || byLists.some(({ dataset }) => dataset.labels !== 'none' && dataset.files)
      ? [...byLists, ...byTables]
      : [...byTables, ...byLists]
  throw questionError(root, cause, [...likeliest.slice(0, 4), ...ofFolders], FIX)
}

/** A few images beside tables are figures, unless the tables name them. */
export async function checkMediaIsUnnamed(format: Format, media: string[], context: IndexContext): Promise<void> {
  const lists = await listsAmong([...context.keys], media, context)
  const offers = tableOffers(lists, media)
  if (offers.length === 0) return
  const alone = { title: 'The tables alone', dataset: { format: format.name } }
  const cause = `${listOf(
    lists.map(({ key }) => key),
    3,
  )} names ${mediaOf(media[0])} files that would be ignored`
  throw questionError(
    context.root,
    cause,
    [...offers, alone],
    'Read them with "dataset.media", or set "dataset.format".',
  )
}
