import { readdir, readFile } from 'node:fs/promises'
import path from 'node:path'
import { packageRoot } from '../runtime/locations.js'
import type { ExportFile } from './types.js'

const USAGE = `    from exported.loader import make_loader

    with make_loader() as loader:
        for epoch in range(10):
            loader.set_epoch(epoch)
            for batch in loader:
                ...

Each rank gets its own share, under any trainer or launcher. Add no sampler.`

export interface PythonScript {
  summary: string
  /** Paragraphs of the docstring, after the usage. Never a user's text. */
  notes?: readonly string[]
  /** Import lines, beside those that every script has. */
  standard?: readonly string[]
  libraries?: readonly string[]
  /** The package beside the script that it is written in, and the modules of it that it names. */
  from: string
  modules: readonly string[]
  /** Ends by defining `make_loader`. */
  blocks: readonly string[]
}

function importLine(from: string, modules: readonly string[]): string {
  const line = `    from ${from} import ${modules.join(', ')}`
  return line.length <= 120
    ? line
    : `    from ${from} import (\n${modules.map((name) => `        ${name},\n`).join('')}    )`
}

/** A loader.py. */
export function pythonScript(script: PythonScript): ExportFile {
  const { summary, notes = [], standard = [], libraries = [], from, modules, blocks } = script
  const parts = [
    `"""${[summary, USAGE, ...notes].join('\n\n')}\n"""`,
    ['import sys', ...standard, 'from pathlib import Path'].join('\n'),
    libraries.join('\n'),
    'HERE = Path(__file__).resolve().parent',
    `# The package beside this file, whatever version pip has installed.
if __package__:
${importLine(`.${from}`, modules)}
else:
    sys.path.insert(0, str(HERE))
${importLine(from, modules)}`,
    ...blocks,
    'if __name__ == "__main__":\n    export.main(make_loader)',
  ]
  return { name: 'loader.py', text: `${parts.filter(Boolean).join('\n\n')}\n` }
}

/** The Python package, less what only the engine runs. */
export async function packageFiles(): Promise<ExportFile[]> {
  const folder = path.join(packageRoot, 'engine/python/batchscope')
  const names = (await readdir(folder, { recursive: true }))
    .map((name) => name.replaceAll(path.sep, '/'))
    .filter((name) => /\.(py|typed)$/.test(name) && !/^(hosting|adopting|watching)\//.test(name))
    .sort()
  return Promise.all(
    names.map(async (name) => ({ name: `batchscope/${name}`, text: await readFile(path.join(folder, name), 'utf8') })),
  )
}
