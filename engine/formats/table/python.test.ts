import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { python as sourceOf } from '../../codegen/literals.js'
import { projectRoot, python, runPython, runTorch, scratchFolder } from '../../testing/environment.js'
import { FORMATS } from '../registry.js'
import { readAll, readPath, type Options } from './testing/tables.js'

const WRITE_INT96 = `
import sys, pyarrow as pa, pyarrow.parquet as pq
far = pa.array([253402300799999999, -62135596800000000, None], pa.timestamp("us"))
table = pa.table({"far": far, "fine": pa.array([1, -1, 2**62 + 7], pa.timestamp("ns")), "__proto__": [1, 2, 3]})
pq.write_table(table.append_column("count", table["fine"]), sys.argv[1], use_deprecated_int96_timestamps=True)`

const READ = `
import json, sys
from functools import partial
from pathlib import Path
sys.dont_write_bytecode = True
sys.path.insert(0, sys.argv[1])
from batchscope.pytorch import arrow_tables, casts, tables, text_tables
def rows(root, code, fields):
    table = eval(code)(Path(root))
    values = [[table.read(row, field) for field in fields] for row in range(len(table))]
    return [[str(value) if type(value) is int else value for value in row] for row in values]
print(json.dumps([rows(*case) for case in json.loads(sys.argv[2])]))`

const FILES = {
  'indent.csv': 'code,n,y,__proto__\n    return x , 1 , b ,a\n  \n , ,\t,\n\t,2,a\u00a0, ?\n" q",3," b",c\n',
  'padded.csv': 'a, b\n x , y\n z,  \n',
  'windows.csv': Buffer.from('x\ncaf\xe9 \x80\x81\x8d\n', 'latin1'),
  'korean.csv': Buffer.from('x\n\x8c\x63\n', 'latin1'),
  'labels/train.csv': 'y\n0\n2\n',
  'labels/test.csv': 'y\n-1\n-100\n1\n',
  'odd.jsonl': '\ufeff{"constructor":"a\tb\u2028c"}\n{"__proto__":true}\n',
}
const CASES: [string, Options?][] = [
  ['indent.csv', { types: { y: 'label' }, missing: ['?'] }],
  ['padded.csv'],
  ['windows.csv', { encoding: 'windows-1252' }],
  ['korean.csv', { encoding: 'euc-kr' }],
  ['labels', { types: { y: 'label' } }],
  ['odd.jsonl'],
  ['spark.parquet', { types: { count: 'int64' } }],
]

describe.skipIf(!python)("a table's Python form", () => {
  test('reads what the engine reads', async () => {
    const folder = scratchFolder(FILES)
    runPython(WRITE_INT96, [path.join(folder, 'spark.parquet')])
    const [forms, expected]: unknown[][] = [[], []]
    for (const [name, options] of CASES) {
      const source = await readPath(path.join(folder, name), options)
      const form = (await FORMATS.find((format) => format.name === source.format)!.load()).python!
      for (const description of Object.values(source.splits)) {
        const fields = description.fields.map((field) => field.name)
        const { open } = await form({ description, fields } as never)
        forms.push([source.root, sourceOf('', open), fields])
        const whole = (value: unknown) => (typeof value === 'bigint' || typeof value === 'number' ? `${value}` : value)
        expected.push((await readAll(description)).map((row) => Object.values(row).map(whole)))
      }
    }
    expect(JSON.parse(runTorch(READ, [path.join(projectRoot, 'engine/python'), JSON.stringify(forms)]))).toEqual(
      expected,
    )
  })
})
