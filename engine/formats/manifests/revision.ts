import { listOf } from '../../errors/wording.js'
import { backendOf } from '../../storage/backends/registry.js'
import { joinLocation } from '../../storage/location.js'
import { findFile, isFolderAt } from '../../storage/storage.js'
import { questionError } from '../question.js'
import { lackingError, readManifest } from './manifest.js'

const MAIN = 'refs/main'

/** In a repository of Hugging Face's hub cache: the snapshot that `refs/main` names, or else the only one. */
export async function snapshotOf(root: string): Promise<string | undefined> {
  const holds = (key: string): Promise<boolean> => isFolderAt(joinLocation(root, key))
  const hasMain = (await findFile(joinLocation(root, MAIN))) !== undefined
  if (!(await holds('snapshots')) || !(hasMain || (await holds('blobs')))) return undefined
  if (hasMain) {
    const snapshot = `snapshots/${await readManifest(root, MAIN, (text) => /^\s*(\w+)\s*$/.exec(text)?.[1] ?? '?')}`
    if (await holds(snapshot)) return snapshot
    throw lackingError(root, MAIN, [snapshot])
  }
  const entries = (await backendOf(root).list(joinLocation(root, 'snapshots'))) ?? []
  const snapshots = entries.flatMap(({ name, kind }) => (kind === 'folder' ? `snapshots/${name}` : [])).sort()
  if (snapshots.length <= 1) return snapshots.at(0)
  const offers = snapshots.map((folder) => ({ title: folder, dataset: { path: joinLocation(root, folder) } }))
  const cause = `it holds several revisions, and no ${MAIN} to choose one: ${listOf(snapshots)}`
  throw questionError(root, cause, offers, 'Open the folder of one.')
}
