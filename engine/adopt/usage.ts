import path from 'node:path'
import { pythonString } from '../codegen/literals.js'
import type { Config } from '../config/schema.js'
import { thisInstall } from '../export/engine-targets.js'
import { opFor } from '../ops/registry.js'
import { packageVersion } from '../runtime/locations.js'
import type { Adoption, LoaderParts } from './types.js'

const SAVED_ARRAYS = 'The samples are saved as they are now. Adopt again whenever the script would make others.'
const OWN_DRAWS = 'Random transforms draw from the config\'s "seed", and no longer from torch.manual_seed.'

/** An import that works as it stands, in a Python that lacks our package too. */
function importing({ clientVersion }: LoaderParts): { line: string; note?: string } {
  const [[folder], line] = [thisInstall(), 'from batchscope import Loader']
  if (clientVersion === packageVersion()) return { line }
  if (!path.isAbsolute(folder)) return { line, note: "The script needs Batchscope's wheel. Install it with pip." }
  return {
    line: `import sys; sys.path.insert(0, ${pythonString(path.join(folder, 'engine/python'))}); ${line}`,
    note: "The script needs this install of Batchscope. On another machine, install Batchscope's wheel with pip.",
  }
}

/** The two lines that take the DataLoader's place, and what then differs. */
export function usage(config: Config, parts: LoaderParts, file: string): Pick<Adoption, 'lines' | 'notes'> {
  const draws = Object.values(config.transforms).some((ops) => ops.some((op) => 'fixed' in opFor(op)))
  const { line, note } = importing(parts)
  const given = [
    pythonString(file),
    'as_tuple=True',
    parts.pinMemory && 'pin_memory=True',
    // Whoever has the app need not have Node.
    'electron' in process.versions && `exported_by=[${thisInstall().map(pythonString).join(', ')}]`,
  ]
  const notes = [...parts.notes, draws && OWN_DRAWS, config.dataset.format === 'npz' && SAVED_ARRAYS, note]
  return {
    lines: [line, `${parts.variable} = Loader(${given.filter(Boolean).join(', ')})`],
    notes: notes.filter((each) => typeof each === 'string'),
  }
}
