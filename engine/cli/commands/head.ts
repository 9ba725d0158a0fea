import { setImmediate as nextTurn } from 'node:timers/promises'
import type { DecodeConfig } from '../../dataset/options.js'
import { checkIndex, openReader, type SampleReader } from '../../dataset/description.js'
import type { Field } from '../../dataset/sample.js'
import { sampleError } from '../../loader/workers/sample-error.js'
import { terminalWork, wholeNumber, type CommandDefinition } from '../command.js'
import { decodeOf, excludedKeys, openPath, pathCommand, type PathFlags } from '../open-path.js'
import { printJson, warn } from '../output.js'

interface HeadFlags extends PathFlags {
  count: number
  start: number
}

async function showSample(reader: SampleReader, index: number, fields: Field[], decode: DecodeConfig): Promise<object> {
  const { shownValue } = await import('../sample-json.js')
  const entries: [string, unknown][] = []
  let field: Field | undefined
  try {
    const sample = await reader.read(
      index,
      fields.map(({ name }) => name),
    )
    for (field of fields) entries.push([field.name, await shownValue(sample[field.name], field, decode)])
  } catch (error) {
    throw sampleError(error, reader, index, field ? 'decode' : 'read', field?.name)
  }
  return Object.fromEntries(entries)
}

export const headCommand: CommandDefinition = (program) => {
  pathCommand(program, 'head', 'the split to read')
    .description('print samples, one JSON object a line')
    .option('-n, --count <n>', 'how many samples', wholeNumber(0), 10)
    .option('--start <index>', 'the index of the first', wholeNumber(0), 0)
    .option('--json', 'has no effect: the output is always JSON')
    .action(async (location: string, { count, start, ...flags }: HeadFlags) => {
      const work = terminalWork()
      const opened = await openPath(location, flags, work)
      const { source, description, fields } = opened
      warn(source.warnings)
      if (start > 0) checkIndex(start, description.length)
      const decode = await decodeOf(opened)
      const excluded = await excludedKeys(opened, work)
      const reader = await openReader(description)
      try {
        for (let index = start, shown = 0; index < description.length && shown < count; index++) {
          if (excluded.size > 0 && excluded.has(reader.key(index))) continue
          printJson(await showSample(reader, index, fields, decode))
          shown++
          // Lets Ctrl-C and a closed pipe be noticed, and the image decoders free their memory.
          await nextTurn()
          work.signal.throwIfAborted()
        }
      } finally {
        reader.close?.()
      }
    })
}
