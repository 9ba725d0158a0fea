import { readdir, readFile } from 'node:fs/promises'
import path from 'node:path'
import { packageRoot } from '../runtime/locations.js'
import { javascriptString, pythonString } from '../codegen/literals.js'
import { readTemplate, withConstants } from './template.js'
import type { ExportFile, ExportInput } from './types.js'

export async function nodeTarget({ withinRoot }: ExportInput): Promise<ExportFile[]> {
  const template = (await readTemplate('loader.mjs')).replace("from '../../index.js'", "from 'batchscope'")
  const text = withConstants(template, {
    EXPORTED_BY: javascriptString(packageRoot),
    WITHIN_ROOT: javascriptString(withinRoot),
  })
  return [{ name: 'loader.mjs', text }]
}

/** The Python package, whole. */
export async function packageFiles(): Promise<ExportFile[]> {
  const folder = path.join(packageRoot, 'engine/python/batchscope')
  const names = (await readdir(folder, { recursive: true }))
    .map((name) => name.replaceAll(path.sep, '/'))
    .filter((name) => /\.(py|typed)$/.test(name))
    .sort()
  return Promise.all(
    names.map(async (name) => ({ name: `batchscope/${name}`, text: await readFile(path.join(folder, name), 'utf8') })),
  )
}

export async function pythonTarget({ withinRoot }: ExportInput): Promise<ExportFile[]> {
  const text = withConstants(await readTemplate('client_loader.py'), {
    EXPORTED_BY: `(\n    ${pythonString(packageRoot)},\n    ${pythonString(process.execPath)},\n)`,
    WITHIN_ROOT: pythonString(withinRoot),
  })
  return [{ name: 'loader.py', text }, ...(await packageFiles())]
}
