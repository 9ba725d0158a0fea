import path from 'node:path'
import { call, Code, javascriptString, python } from '../codegen/literals.js'
import { unless } from '../codegen/python-code.js'
import { packageRoot } from '../runtime/locations.js'
import { isWithin } from '../runtime/paths.js'
import { packageFiles, pythonScript } from './python-script.js'
import { commented, remarks } from './remarks.js'
import { readTemplate, withConstants } from './template.js'
import type { ExportFile, ExportInput } from './types.js'

/**
 * This install's folder and the program that runs it. An AppImage is mounted only while it runs, so it is the program,
 * and the folder is relative to its mount. Programs that an AppImage starts inherit its variables.
 */
export function thisInstall(): [folder: string, program: string] {
  const { APPIMAGE, APPDIR = packageRoot } = process.env
  const isMounted = APPIMAGE && isWithin(APPDIR, packageRoot)
  return isMounted ? [path.relative(APPDIR, packageRoot) || '.', APPIMAGE] : [packageRoot, process.execPath]
}

export async function nodeTarget(input: ExportInput): Promise<ExportFile[]> {
  const [folder] = thisInstall()
  const template = (await readTemplate('loader.mjs')).replace("from '../../index.js'", "from 'batchscope'")
  const text = withConstants(template, {
    EXPORTED_BY: javascriptString(path.isAbsolute(folder) ? folder : ''),
    WITHIN_ROOT: javascriptString(input.withinRoot),
    DEFAULT_SPLIT: [javascriptString(input.split), commented('//', remarks(input))].filter(Boolean).join('\n\n'),
  })
  return [{ name: 'loader.mjs', text }]
}

export async function pythonTarget(input: ExportInput): Promise<ExportFile[]> {
  const definition = call('export.Export', [], {
    config: new Code('HERE / "loader.json"'),
    default_split: input.split,
    within_root: unless(input.withinRoot, ''),
    '# Used when no other install is found.\nexported_by': thisInstall(),
  })
  const script = pythonScript({
    summary: 'Exported by Batchscope. Its engine builds the batches of loader.json, beside this file.',
    from: 'batchscope',
    modules: ['export'],
    blocks: [commented('#', remarks(input)), `${python('make_loader = ', definition)}.make_loader`],
  })
  return [script, ...(await packageFiles())]
}
