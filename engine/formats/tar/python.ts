import { dictionary, type Code } from '../../codegen/literals.js'
import { bound, pythonPath } from '../../codegen/python-code.js'
import { listSamples } from '../folder/python.js'
import type { PythonContext, PythonForm, PythonReader } from '../python-form.js'
import type { TarFolderState } from './tar-folder-reader.js'
import type { WebDatasetState } from './webdataset-reader.js'

function webDataset({ source, split, description, fields }: PythonContext): PythonReader {
  const { labels, joined } = description.state as WebDatasetState
  const decoders = description.fields.flatMap(({ name, kind }): [string, Code][] => {
    if (!fields.includes(name)) return []
    if (kind === 'text' || kind === 'json') return [[name, bound(`archives.member_${kind}`)]]
    if (kind === 'tensor' || kind === 'any') return [[name, bound('archives.member_array')]]
    const classes = labels.has(name) ? dictionary([...labels.get(name)!]) : undefined
    return kind === 'label' ? [[name, bound('archives.member_label', { classes })]] : []
  })
  const keywords = { files: source.files[split], decoders: dictionary(decoders) }
  return {
    open: bound('archives.TarShards', { ...keywords, joined: joined.size > 0 ? dictionary([...joined]) : undefined }),
  }
}

async function tarFolders(context: PythonContext): Promise<PythonReader> {
  const { shards, shard, labels } = context.description.state as TarFolderState
  const files = [...new Set(shard)].map((at) => shards[at].file.key)
  const listing = await listSamples(context, labels)
  return { open: bound('archives.TarFolders', { files, listing: pythonPath(listing.name) }), listing }
}

export const python: PythonForm = (context) =>
  context.source.format === 'tar-folder' ? tarFolders(context) : webDataset(context)
