import { call, Code, dictionary, importsOf, python, pythonString } from '../../codegen/literals.js'
import { CLASSES, pythonPath, unless } from '../../codegen/python-code.js'
import { parseSettings } from '../../config/parse.js'
import { derivedKeys, settingsFor } from '../../config/split-settings.js'
import { BatchscopeError, type ErrorCode } from '../../errors/errors.js'
import { viewIn } from '../../formats/views/view.js'
import { packageFiles, pythonScript } from '../python-script.js'
import { commented, rateRemarks } from '../remarks.js'
import type { ExportFile, ExportInput } from '../types.js'
import { describeSplit, type ExportedSplit } from './split.js'

const CONTENTS = 'contents.json'

const LIBRARIES: Partial<Record<string, string>> = {
  np: 'import numpy as np',
  torch: 'import torch',
  transforms: 'from torchvision import transforms',
  v2: 'from torchvision.transforms import v2',
}

const MISFITS: readonly ErrorCode[] = ['CONFIG_INVALID', 'VALUE_MISSING', 'DTYPE_MISMATCH']

/** The settings that never change a batch, and that PyTorch has no match for. */
function droppedSettings({ config, source }: ExportInput): string[] {
  const usual = parseSettings({})
  const notes = new Set<string>()
  for (const split of Object.keys(source.splits)) {
    const { cache, timeoutMs } = settingsFor(config, split, source)
    if (cache !== 'none') {
      notes.add(`cache "${cache}" is not carried over: PyTorch's workers share no cache. The batches are the same.`)
    }
    if (timeoutMs !== usual.timeoutMs) {
      notes.add(`timeoutMs ${timeoutMs} is not carried over: PyTorch does not replace a stalled worker.`)
    }
  }
  return [...notes]
}

function viewNotes({ source }: ExportInput): string[] {
  const views = Object.keys(source.splits).filter((split) => viewIn(source.splits[split]))
  return views.length > 0 ? [`${CONTENTS} says which samples each split has, where they share their files.`] : []
}

async function describeSplits(input: ExportInput): Promise<ExportedSplit[]> {
  const splits = []
  for (const name of Object.keys(input.source.splits)) {
    try {
      splits.push(await describeSplit(input, name))
    } catch (error) {
      // A split that the config does not fit, such as one with no labels, does not load in the engine either.
      const misfit = error instanceof BatchscopeError && MISFITS.includes(error.code)
      if (!misfit || name === input.split) throw error
      input.onWarning?.(`Split "${name}" is left out. ${error.message}`)
    }
  }
  return splits
}

function splitKey(input: ExportInput, name: string): string {
  const derived = derivedKeys(input.config, name, input.source)
  const remark = `# For evaluation. Derived from training's settings: ${derived.join(', ')}.\n`
  return `${derived.length > 0 ? remark : ''}${pythonString(name)}: `
}

export async function pytorchTarget(input: ExportInput): Promise<ExportFile[]> {
  const { config, source, onWarning } = input
  const splits = await describeSplits(input)
  const notes = droppedSettings(input)
  for (const note of notes) onWarning?.(note)
  const { classes = [], exclude } = config.dataset
  // A table's own list may repeat a name, as ImageNet's does.
  const labels = new Map(Array.isArray(classes) ? classes.map((name, at) => [name, at]) : Object.entries(classes))
  const settings = new Code(
    '{',
    splits.map(({ name, code }) => [splitKey(input, name), code]),
    '}',
  )
  const definition = call('export.Export', [], {
    splits: new Code('SPLITS'),
    default_split: input.split,
    root: pythonPath(input.place(source.root)),
    within_root: unless(input.withinRoot, ''),
    contents: pythonPath(CONTENTS),
    classes: labels.size > 0 ? CLASSES : undefined,
    exclude: exclude.length > 0 ? new Code('EXCLUDE') : undefined,
  })
  const names = [...new Set(importsOf(settings))].sort()
  const script = pythonScript({
    summary: 'Exported by Batchscope: plain PyTorch, with the order, labels and crops of loader.json.',
    notes: [
      'This file does not read loader.json. To change a setting, edit SPLITS or export again.',
      ...viewNotes(input),
      ...notes,
    ],
    standard: names.includes('partial') ? ['from functools import partial'] : [],
    libraries: names.flatMap((name) => LIBRARIES[name] ?? []),
    from: 'batchscope.pytorch',
    modules: names.filter((name) => name !== 'partial' && !LIBRARIES[name]),
    blocks: [
      labels.size > 0 ? python('CLASSES = ', dictionary([...labels])) : '',
      exclude.length > 0
        ? python(
            'EXCLUDE = ',
            new Code(
              '{',
              [...new Set(exclude)].map((key) => ['', key]),
              '}',
            ),
          )
        : '',
      commented('#', rateRemarks(input)),
      python('SPLITS = ', settings),
      `${python('make_loader = ', definition)}.make_loader`,
    ],
  })
  const contents = {
    version: 1,
    classes: source.classes,
    splits: Object.fromEntries(splits.map((split) => [split.name, split.contents])),
  }
  return [
    script,
    { name: CONTENTS, text: `${JSON.stringify(contents, null, 2)}\n` },
    // Splits that are carved out of one share its files.
    ...new Map(splits.flatMap(({ files }) => files).map((file) => [file.name, file])).values(),
    ...(await packageFiles()),
  ]
}
