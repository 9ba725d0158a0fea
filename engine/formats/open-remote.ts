import type { DatasetConfig } from '../dataset/options.js'
import { withCatalog } from '../storage/remote/backend.js'
import { withoutSecrets } from '../storage/secrets.js'
import { openOrAsk } from './question.js'
import type { Source } from './source.js'

/** Opens a URL, and gives each split the versions of the objects that were seen. */
export async function openRemote(
  options: DatasetConfig,
  open: (each: DatasetConfig) => Promise<Source>,
): Promise<Source> {
  const path = withoutSecrets(options.path)
  const [source, catalog] = await withCatalog(path, () => openOrAsk({ ...options, path }, open))
  for (const split of Object.values(source.splits)) split.catalogs = [catalog]
  return source
}
