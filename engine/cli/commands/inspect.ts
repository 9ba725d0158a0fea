import type { Field } from '../../dataset/sample.js'
import { BatchscopeError } from '../../errors/errors.js'
import { formatCount, formatShape, listOf, plural } from '../../errors/wording.js'
import { isAddress } from '../../service/calls/address.js'
import { terminalWork, type CommandDefinition } from '../command.js'
import { decodeOf, openPath, pathCommand, type OpenedPath } from '../open-path.js'
import { print, printJson, table, warn } from '../output.js'
import type { InspectFlags } from '../remote-inspect.js'

const MOST_CLASSES_SHOWN = 20

function printSummary({ source: { format, splits, classes }, split, description, fields }: OpenedPath): void {
  const lengths = Object.entries(splits).map(([name, { length }]) => `${name} ${formatCount(length)}`)
  const classNames = `${formatCount(classes.length)}: ${listOf(classes, MOST_CLASSES_SHOWN)}`
  print(
    table([
      ['Format', format],
      ['Splits', lengths.join(', ')],
      ...(classes.length > 0 ? [['Classes', classNames]] : []),
    ]),
  )
  print(`\nFields of ${split} (${plural(description.length, 'sample')})`)
  print(
    table(
      fields.map(({ name, kind, dtype, shape, mask, sampleRate, onRequest }) => [
        name,
        kind,
        dtype ?? '',
        kind === 'json' || kind === 'any' ? '' : formatShape(shape),
        mask ? `mask${mask === 'unsure' ? '?' : ''}` : sampleRate ? `${formatCount(sampleRate)} Hz` : '',
        onRequest ? 'loaded when "dataset.fields" lists it' : '',
      ]),
      '  ',
    ),
  )
}

/** The fields that may be loaded. A config can narrow them, and change what a media field decodes to. */
async function asConfigured(opened: OpenedPath): Promise<OpenedPath> {
  const fields = opened.config?.dataset.fields ? opened.fields : opened.description.fields
  if (!opened.config) return { ...opened, fields }
  const [{ configuredField }, decode] = await Promise.all([import('../../media/field.js'), decodeOf(opened)])
  const configure = (field: Field): Field =>
    field.mask === 'unsure' && !decode.indices ? field : configuredField(field, decode)
  return { ...opened, fields: fields.map(configure) }
}

export const inspectCommand: CommandDefinition = (program) => {
  pathCommand(program, 'inspect', 'the split whose length and fields are shown')
    .description("show a dataset's format, splits, fields and classes")
    .option('--json', 'print one JSON object')
    .option('--engine <file>', 'for ssh://HOST/PATH: where batchscope is on that machine, which is then remembered')
    .action(async (location: string, flags: InspectFlags) => {
      if (isAddress(location)) {
        const { inspectRemotely } = await import('../remote-inspect.js')
        process.exitCode = await inspectRemotely(location, flags, terminalWork().signal)
        return
      }
      if (flags.engine !== undefined) {
        throw new BatchscopeError(
          'USAGE',
          `--engine is for another machine, and the path names none.\nWrite ssh://HOST/PATH.`,
        )
      }
      const opened = await asConfigured(await openPath(location, flags, terminalWork()))
      const { format, splits, classes, warnings } = opened.source
      if (!flags.json) {
        printSummary(opened)
        return warn(warnings)
      }
      printJson({
        format,
        length: opened.description.length,
        splits: Object.fromEntries(Object.entries(splits).map(([name, { length }]) => [name, length])),
        fields: opened.fields.map(({ name, kind, dtype, shape, mask, sampleRate, onRequest }) => ({
          name,
          kind,
          dtype,
          shape,
          mask: mask || undefined,
          sampleRate,
          onRequest,
        })),
        classes,
        warnings,
      })
    })
}
