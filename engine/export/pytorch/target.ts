import { parseSettings, settingsFor } from '../../config/parse.js'
import { BatchscopeError, type ErrorCode } from '../../errors/errors.js'
import { packageFiles } from '../engine-targets.js'
import { Code, dictionary, modulesIn, python, pythonString, type PythonValue } from '../../codegen/literals.js'
import type { ExportFile, ExportInput } from '../types.js'
import { pythonPath } from '../../codegen/python-code.js'
import { describeSplit } from './split.js'

const INTRODUCTION = `Exported by Batchscope: plain PyTorch, with the order, labels and crops of loader.json.

    from loader import make_loader

    loader = make_loader()
    for epoch in range(10):
        loader.sampler.set_epoch(epoch)
        for batch in loader:
            ...

Rank and world size come from RANK and WORLD_SIZE, which torchrun sets.
This file does not read loader.json: to change a setting, edit SPLITS below, or export again.`

const MAIN = `if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Prints the shapes of each batch.")
    parser.add_argument("split", nargs="?")
    parser.add_argument("--batches", type=int, help="stop after this many")
    arguments = parser.parse_args()
    for number, batch in enumerate(itertools.islice(make_loader(arguments.split), arguments.batches)):
        print(number, {name: tuple(getattr(value, "shape", ())) or "list" for name, value in batch.items()})`

const MISFITS: readonly ErrorCode[] = ['CONFIG_INVALID', 'VALUE_MISSING', 'DTYPE_MISMATCH']

/** The settings that never change a batch, and that PyTorch has no match for. */
function droppedSettings({ config, source }: ExportInput): string[] {
  const usual = parseSettings({})
  const notes = new Set<string>()
  for (const split of Object.keys(source.splits)) {
    const { cache, timeoutMs } = settingsFor(config, split)
    if (cache !== 'none') {
      notes.add(`cache "${cache}" is not carried over: PyTorch's workers share no cache. The batches are the same.`)
    }
    if (timeoutMs !== usual.timeoutMs) {
      notes.add(`timeoutMs ${timeoutMs} is not carried over: PyTorch does not replace a stalled worker.`)
    }
  }
  return [...notes]
}

function constants({ config: { dataset }, source, place, withinRoot }: ExportInput): string {
  const { classes = [] } = dataset
  // A table's own list may repeat a name, as ImageNet's does.
  const labels = new Map(Array.isArray(classes) ? classes.map((name, at) => [name, at]) : Object.entries(classes))
  const excluded = [...new Set(dataset.exclude)].map((key) => ['', key] as const)
  return [
    python('ROOT = ', pythonPath(place(source.root))),
    `WITHIN_ROOT = ${pythonString(withinRoot)}`,
    `DEFAULT_SPLIT = ${pythonString(dataset.split)}`,
    python('CLASSES = ', dictionary([...labels])),
    python('EXCLUDE = ', excluded.length > 0 ? new Code('{', excluded, '}') : new Code('set()')),
  ].join('\n')
}

const LIBRARIES: Partial<Record<string, string>> = {
  np: 'import numpy as np',
  torch: 'import torch',
  transforms: 'from torchvision import transforms',
}

function imports(settings: Code): string {
  const modules = [...new Set(modulesIn(settings))].sort()
  return [
    'import argparse\nimport itertools\nfrom functools import partial\nfrom pathlib import Path\n',
    ...modules.flatMap((name) => LIBRARIES[name] ?? []),
    `\nfrom batchscope.pytorch import ${modules.filter((name) => !LIBRARIES[name]).join(', ')}`,
  ].join('\n')
}

export async function pytorchTarget(input: ExportInput): Promise<ExportFile[]> {
  const { config, source, onWarning } = input
  const splits: [string, PythonValue][] = []
  const support: ExportFile[] = []
  for (const name of Object.keys(source.splits)) {
    try {
      const { settings, files } = await describeSplit(input, name)
      splits.push([name, settings])
      support.push(...files)
    } catch (error) {
      // A split that the config does not fit, such as one with no labels, does not load in the engine either.
      const misfit = error instanceof BatchscopeError && MISFITS.includes(error.code)
      if (!misfit || name === config.dataset.split) throw error
      onWarning?.(`Split "${name}" is left out. ${error.message}`)
    }
  }
  const notes = droppedSettings(input)
  for (const note of notes) onWarning?.(note)
  const settings = dictionary(splits)
  const blocks = [
    `"""${[INTRODUCTION, ...notes].join('\n\n')}\n"""`,
    imports(settings),
    constants(input),
    python('SPLITS = ', settings),
    'make_loader = loading.Export(ROOT, WITHIN_ROOT, DEFAULT_SPLIT, EXCLUDE, SPLITS).make_loader',
    MAIN,
  ]
  return [{ name: 'loader.py', text: `${blocks.join('\n\n')}\n` }, ...support, ...(await packageFiles())]
}
