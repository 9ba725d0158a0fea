import { z } from 'zod'
import { BatchscopeError } from '../../errors/errors.js'
import { saveExport, type SaveOptions } from '../../export/save.js'
import type { ExportTarget } from '../../export/types.js'
import { writeAtomically } from '../../runtime/write-file.js'
import type { Service } from '../contract.js'
import { validated } from '../dispatch.js'

const EXPORT_FILE = /^(loader\.(json|mjs|py)|(contents|samples-\d+)\.json|batchscope(\/\w+)+\.(py|typed))$/
/** The other machine names an export's files, and may name no others: not `../x`, and not `.bashrc`. */
const exportFiles = z.array(z.object({ name: z.string().regex(EXPORT_FILE), text: z.string() })).min(1)

/** Saves on this computer what `write` writes on the other machine. */
export async function saveFileHere(
  { call }: Service,
  file: string,
  write: (draft: string) => Promise<void>,
): Promise<void> {
  const draft = await call('machine.draft')
  await write(draft)
  await writeAtomically(file, validated(z.instanceof(Uint8Array), await call('machine.takeDraft', draft)))
}

/** Its paths are those of the other machine. Gives false, having written nothing, if it may not overwrite. */
export async function saveExportHere(
  { call }: Service,
  target: ExportTarget,
  folder: string,
  { overwrite, signal }: Pick<SaveOptions, 'overwrite'> & { signal?: AbortSignal },
): Promise<boolean> {
  const { files } = await call('export.preview', target, { signal })
  return saveExport(validated(exportFiles, files), folder, { overwrite }).then(
    () => true,
    (error: unknown) => {
      if (error instanceof BatchscopeError && error.code === 'FILE_EXISTS') return false
      throw error
    },
  )
}
