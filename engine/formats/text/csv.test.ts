import path from 'node:path'
import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { openReader } from '../../dataset/description.js'
import { python, realData, runPython, scratchFolder } from '../../testing/environment.js'
import { coded, damaged, outcomeOf, readContent, readPath, type Options } from '../table/testing/tables.js'
import { open } from '../testing/datasets.js'
import { index } from './csv.js'

const CLEAN = 'id,name,price,code\n1,Café €,1234.5,007\n2,"a, ""b""\nc",-0.25,null\n9007199254740993,,NA,x\n'
const SEMICOLONS = 'id;name;price;code\n1;Café €;1234,5;007\n2;"a, ""b""\nc";-0,25;null\n9007199254740993;;NA;x\n'
const ROWS = [
  { id: 1n, name: 'Café €', price: 1234.5, code: '007' },
  { id: 2n, name: 'a, "b"\nc', price: -0.25, code: 'null' },
  { id: 9007199254740993n, name: null, price: null, code: 'x' },
]
const eachRow = (ending: string) => CLEAN.replace(/\n(?!c")/g, ending)
const utf16 = (text: string) => Buffer.from(text, 'utf16le')
const column = async (content: string, options?: Options) =>
  (await readContent('a.csv', content, options)).rows.map(({ x }) => x)

describe('files as people save them', () => {
  test.each<[string, string | Uint8Array]>([
    ['clean', CLEAN],
    ['a byte-order mark', `\ufeff${CLEAN}`],
    ['CRLF', eachRow('\r\n')],
    ['CR', eachRow('\r')],
    ['no last line end', CLEAN.trimEnd()],
    ['UTF-16', utf16(`\ufeff${CLEAN}`)],
    ['big-endian UTF-16 with no mark', utf16(CLEAN).swap16()],
    ['Windows-1252', Buffer.from(CLEAN.replace('€', '\x80'), 'latin1')],
    ['gzip', gzipSync(CLEAN)],
    ['semicolons and decimal commas', SEMICOLONS],
    ['thousands points', SEMICOLONS.replace('1234,5', '1.234,5')],
    ['thousands spaces', SEMICOLONS.replace('1234,5', '1\u00a0234,5')],
    ['thousands commas', CLEAN.replace('1234.5', '"1,234.5"')],
    ['exponents and a true minus', CLEAN.replace('1234.5', '1.2345E+3').replace('-', '\u2212')],
    ['tabs', SEMICOLONS.replaceAll(';', '\t')],
    ["Excel's separator line", `sep=;\n${SEMICOLONS}`],
    ['blank rows', eachRow('\n\n,,,\n  \n')],
    ['an empty last column', eachRow(',\n')],
    ['stray spaces', CLEAN.replace(/,(?! )/g, ' , ')],
    ['a title', `Prices\n${CLEAN}`],
    ['a title with a comma and a gap', `Prices, 2024\n\n${CLEAN}`],
    ['a padded title', `Prices,,,\nExported:,today,,\n,,,\n${CLEAN}`],
    ['comments', `# made by a script\n${CLEAN}`],
  ])('%s', async (_, content) => {
    expect((await readContent('a.csv', content)).rows).toEqual(ROWS)
  })

  test.each<[string, RegExp, Options, unknown[]]>([
    ['x;y\n1,234;a\n', /"1,234" on line 2[^]*dataset.decimal/, { decimal: ',' }, [1.234]],
    ['x;y\n1.234;a\n', /"1.234" on line 2[^]*dataset.decimal/, { decimal: ',' }, [1234n]],
    ['x,y\n"1,2",a\n', /fraction or a list/, { types: { x: 'text' } }, ['1,2']],
    ['x,y\nmm,kg\n1,2\n3,4\n', /line 2[^]*dataset.skipRows/, { skipRows: 1 }, [1n, 3n]],
    ['Who,What\nx,y\na,1.5\nb,2.5\n', /second header/, { header: 2 }, ['a', 'b']],
    ['x,y\n1,2\n3,4\nTotal,6\n', /totals[^]*dataset.skipFooter/, { skipFooter: 1 }, [1n, 3n]],
    ['x,7\na,1\nb,2\n', /data or column names[^]*dataset.header/, { header: 1 }, ['a', 'b']],
    ['Words\nx,y\na,b\nc,d\n', /dataset.header/, { header: 2 }, ['a', 'c']],
    ['x\n1,5\n2,5\n', /dataset.delimiter/, { delimiter: ';' }, [1.5, 2.5]],
    ['x;y,z\na;b,c\n', /both split[^]*dataset.delimiter/, { delimiter: ';' }, ['a']],
    ['x\ty\n8,20\ta\n', /fraction or a list/, { decimal: ',' }, [8.2]],
    ['x,0.5,1.5,2.5\na,3,2,1\nb,9,1,4\n', /data or column names/, { header: 1 }, ['a', 'b']],
    ['x\ty\n"a\t1\nb"\t2\n', /dataset.quotes/, { quotes: false }, ['"a', 'b"']],
  ])('%j is ambiguous until a setting settles it', async (content, message, options, values) => {
    await expect(column(content)).rejects.toMatchObject(coded('FORMAT_AMBIGUOUS', message))
    expect(await column(content, options)).toEqual(values)
  })

  test.each<[string, number]>([
    ['n,x,y\n-,kg,cm\na,1,5\n', 1],
    ['n,x\n-,kg\na,1\nb,2\n', 1],
    ['n,x\n,V\na,1\n', 1],
    ['n,x,y\n,2020,cm\na,1,5\n', 1],
    ['id,x\n0,[m/s2]\n5,1\n6,2\n', 1],
    ['n,x\nstring,int\na,1\nb,2\n', 1],
    ['x\nkg\n1\n2\n', 1],
    ['n,x,y\n---,---,---\na,1,5\n', 1],
    ['x,y,z\n(id),kg,cm\n1,?,5\n2,6,?\n', 1],
    ['n,x,y\nName,Mass,Height\n,(kg),(cm)\na,1,5\nb,2,6\n', 2],
  ])('%j is a question until %i rows below its header are skipped or kept', async (content, skipRows) => {
    const message = new RegExp(`lines? 2 [^]*"dataset.skipRows" to ${skipRows} `)
    await expect(column(content)).rejects.toMatchObject(coded('FORMAT_AMBIGUOUS', message))
    const [skipped, kept] = [await column(content, { skipRows }), await column(content, { skipRows: 0 })]
    expect([skipped[0], kept.length]).toEqual([1n, skipped.length + skipRows])
  })

  test.each(['file_name,x\nFile name,X\na,b\nc,d\n', 'n,x\n(name),(colour)\na,b\nc,d\n'])(
    '%j is a question though it has no numbers',
    (content) => expect(column(content)).rejects.toMatchObject(coded('FORMAT_AMBIGUOUS', /line 2 [^]*skipRows/)),
  )

  test.each(['a,?,?', '-,-,-', 'a,-,3', 'a,unknown,n.a.', 'a,NA,', 'a,X,', 'a,<5,', 'a,12 kg,', 'a,oops,3', 'a,no,no'])(
    'a first row of %j is data',
    async (first) => {
      expect(await column(`n,x,y\n${first}\nb,1,2.5\nc,3,4.5\n`, { missing: ['no'] })).toHaveLength(3)
    },
  )

  const HUNGARIAN = 'A következő műveletet először a megfelelő időben kell elvégezni és ellenőrizni a lehetőségeket'
  test.each<[string, Options['encoding'], string]>([
    ['\xcf\xf0\xe8\xe2\xe5\xf2', 'windows-1251', 'Привет'],
    ['\x93\x8c\x8b\x9e\x82\xc5\x82\xb7', 'shift_jis', '東京です'],
    ['\xbc\xad\xbf\xef\x8c\x63', 'euc-kr', '서울똠'],
    ['\xb1\xb1\xbe\xa9\xca\xd0', 'gb18030', '北京市'],
    ['\xa3\xf3d\x9f', 'windows-1250', 'Łódź'],
    ['Caf\x8e', 'macintosh', 'Café'],
    ['m\xecsto', 'windows-1250', 'město'],
    [HUNGARIAN.replaceAll('ő', '\xf5').replaceAll('ű', '\xfb'), 'windows-1250', HUNGARIAN],
    ['\xddstanbul', 'windows-1254', 'İstanbul'],
  ])('%j is refused until its encoding is set to %s', async (cell, encoding, text) => {
    const bytes = Buffer.from(`x\n${cell}\n`, 'latin1')
    await expect(readContent('a.csv', bytes)).rejects.toMatchObject(coded('FORMAT_AMBIGUOUS', /dataset.encoding/))
    expect((await readContent('a.csv', bytes, { encoding })).rows).toEqual([{ x: text }])
  })

  test.each(['m³h', '«\xa0À\xa0Paris\xa0»', 'AÇÃO', '££££'])('%j reads from Windows-1252', async (cell) => {
    expect((await readContent('a.csv', Buffer.from(`x\n${cell}\n`, 'latin1'))).rows).toEqual([{ x: cell }])
  })

  test('one stray space in the header takes no indent away', async () => {
    expect((await readContent('a.csv', 'code,n \n    return x,1\n')).rows).toEqual([{ code: '    return x', n: 1n }])
  })

  test('a stray byte in UTF-8 is refused, and Windows-1252 is named in a warning', async () => {
    const mixed = Buffer.concat([Buffer.from(`x\n${'café\n'.repeat(300_000)}`), Buffer.of(0xe9, 10)])
    await expect(readContent('a.csv', mixed)).rejects.toMatchObject(coded('FORMAT_AMBIGUOUS', /dataset.encoding/))
    const { warnings } = await readContent('a.csv', Buffer.from('x\nMüller\n', 'latin1'))
    expect(warnings).toEqual([expect.stringMatching(/Windows-1252.*dataset.encoding/)])
  })

  test.each<[string, string, RegExp]>([
    ['a,b\n1,2\n3,4\n5,6,7\n', 'DATA_CORRUPT', /line 4 has 3 cells/],
    ['a,b\n"1\n2",2\n3,4\n5', 'DATA_CORRUPT', /line 5 has 1 cell/],
    ['a,b\nx,"open\ny,z\n', 'DATA_CORRUPT', /line 2 has a quote that is never closed/],
    ['a\tb\n"say ""hi"""\t1\n"cut\t2\n', 'DATA_CORRUPT', /line 3[^]*dataset.quotes/],
    ['\n\n', 'DATASET_EMPTY', /is empty/],
    ['PK\x03\x04', 'FORMAT_UNSUPPORTED', /Excel/],
  ])('%j is refused', async (content, code, message) => {
    await expect(readContent('a.csv', content)).rejects.toMatchObject(coded(code, message))
  })

  test('a row past the limit on length or columns is refused', async () => {
    await expect(column('x'.repeat(2 ** 26 + 1), { delimiter: ',' })).rejects.toMatchObject(
      coded('LIMIT_EXCEEDED', /64.0 MiB/),
    )
    await expect(column('x,'.repeat(100_001), { delimiter: ',' })).rejects.toMatchObject(
      coded('LIMIT_EXCEEDED', /columns/),
    )
  })

  test('guesses come with a warning', async () => {
    const headless = await readContent('a.csv', '5.1,setosa\n4.9,virginica\n')
    expect([headless.rows[0], headless.warnings]).toEqual([
      { column_1: 5.1, column_2: 'setosa' },
      [expect.stringMatching(/no header/)],
    ])
    const unquoted = await readContent('a.tsv', 'x\ty\n"a" b\t1\n')
    expect([unquoted.rows, unquoted.warnings]).toEqual([[{ x: '"a" b', y: 1n }], [expect.stringMatching(/quotes/)]])
    const repeated = await readContent('a.csv', ',a,a,__proto__\n0,b,c,d\n')
    expect(Object.keys(repeated.rows[0])).toEqual(['column_1', 'a', 'a.1', '__proto__'])
    expect(repeated.warnings).toEqual([expect.stringMatching(/More than one column/)])
  })
})

describe('types', () => {
  test.each<[string[], unknown[]]>([
    [
      ['1', '""', '-2'],
      [1n, null, -2n],
    ],
    [
      ['1', '2.5', 'inf', 'NaN', '0.1234567890123456789'],
      [1, 2.5, Infinity, null, 0.12345678901234568],
    ],
    [
      ['TRUE', 'false', 'NA'],
      [true, false, null],
    ],
    [
      ['007', '12'],
      ['007', '12'],
    ],
    [
      ['null', 'NA'],
      ['null', 'NA'],
    ],
    [
      ['18446744073709551615', '1'],
      [2n ** 64n - 1n, 1n],
    ],
    [
      ['-9223372036854775808', '1'],
      [-(2n ** 63n), 1n],
    ],
    [
      ['18446744073709551616', '1'],
      ['18446744073709551616', '1'],
    ],
    [
      ['9007199254740993', '0.5'],
      ['9007199254740993', '0.5'],
    ],
  ])('%j', async (cells, values) => {
    expect(await column(`x\n${cells.join('\n')}\n`)).toEqual(values)
  })

  test('come from every row of every split', async () => {
    const train = `x,y\n${'1,2\n'.repeat(300_000)}1.5,2\n`
    const { splits, warnings } = await open(scratchFolder({ 'train.csv': train, 'test.tsv': 'y\tx\noops\t3\n' }))
    expect(await (await openReader(splits.train)).read(299_999, ['x', 'y'])).toEqual({ x: 1, y: '2' })
    expect(await (await openReader(splits.test)).read(0, ['x', 'y'])).toEqual({ x: 3, y: 'oops' })
    expect(warnings).toEqual([expect.stringContaining('"oops" on line 2 of test.tsv is not a number')])
  })

  test.each<[string, Options, unknown[]]>([
    ['y,x\n1,    return x \n2,\t\n  \n', {}, ['    return x ', '\t']],
    ['y, x\n1,  a \n2, " b"\n', {}, ['a', ' b']],
    ['y, x\n1,  a \n', { trim: false }, ['  a ']],
    ['y,x\n1,  a \n', { trim: true }, ['a']],
    ['y,x\n1, 2 \n2, \n', {}, [2n, null]],
    ['y,x\n1, true\n', {}, [true]],
    ['y,x\n1, ?\n2, a\n', { missing: ['?'] }, [null, ' a']],
    ['y,x\n1, b\n2,b \n3,a\n', { types: { x: 'label' } }, [1, 1, 0]],
  ])('%j with %j keeps only the spaces of text', async (content, options, values) => {
    expect(await column(content, options)).toEqual(values)
  })

  test('follow the settings', async () => {
    expect(await column('x\n007\nNA\n', { types: { x: 'int32' } })).toEqual([7, null])
    expect(await column('x\n1.50\n', { types: { x: 'text' } })).toEqual(['1.50'])
    expect(await column('x\nYes\nno\n', { types: { x: 'bool' } })).toEqual([true, false])
    expect(await column('x\n?\n-999\n4\n', { missing: ['?', '-999'] })).toEqual([null, null, 4n])
    expect(await column('x\nNA\nb\n', { missing: ['NA'] })).toEqual([null, 'b'])
    await expect(column('x\n1\nabc\n', { types: { x: 'int64' } })).rejects.toMatchObject(
      coded('DTYPE_MISMATCH', /"abc" on line 3/),
    )
  })
})

test('whatever a careful writer quotes reads back the same, in any order', async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'a1 ,;"\n\r\té🌸'), maxLength: 6 }).map((text) => `w${text}`)
  const property = fc.asyncProperty(fc.array(fc.tuple(cell, cell), { minLength: 1 }), async (rows) => {
    const body = rows.map((row) => row.map((text) => `"${text.replaceAll('"', '""')}"`).join())
    const { description } = await readContent('a.csv', ['x,y', ...body].join('\r\n'))
    const reader = await openReader(description)
    for (let at = rows.length - 1; at >= 0; at--)
      expect(Object.values(await reader.read(at, ['x', 'y']))).toEqual(rows[at])
  })
  await fc.assert(property, { seed: 4, numRuns: 60 })
})

test.each([Buffer.from(`Prices\n\n${CLEAN}`), Buffer.from(SEMICOLONS.replaceAll(';', '\t'))])(
  'damaged file %# gives values or a coded error',
  async (bytes) => {
    const outcomes = new Set<string>()
    const property = fc.asyncProperty(damaged(bytes, Buffer.from('",;.\n\r\t -0')), async (input) => {
      outcomes.add(await outcomeOf(index, 'a.csv', input))
    })
    await fc.assert(property, { seed: 4, numRuns: 400 })
    expect([...outcomes]).toEqual(expect.arrayContaining(['read', 'DATA_CORRUPT', 'FORMAT_AMBIGUOUS']))
  },
)

describe.skipIf(!realData || !python)('public files', () => {
  test('read as pyarrow reads them', async () => {
    const files = ['csv-penguins/penguins.csv', 'csv-penguins/penguins_raw.csv', 'jsonl-gsm8k/test.jsonl']
    const paths = files.map((file) => path.join(realData, file))
    const script = `
import json, sys, pyarrow.csv, pyarrow.json
tables = [(pyarrow.csv.read_csv if path.endswith("csv") else pyarrow.json.read_json)(path) for path in sys.argv[1:]]
print(json.dumps([[[str(kind) for kind in table.schema.types], table.to_pylist()] for table in tables], default=str))`
    const expected: [string[], object[]][] = JSON.parse(runPython(script, paths))
    for (const [at, [types, rows]] of expected.entries()) {
      const read = await readPath(paths[at])
      expect(Object.values(read.dtypes)).toEqual(
        types.map((type) => type.replace('double', 'float64').replace(/date.*/, 'string')),
      )
      expect(
        JSON.parse(JSON.stringify(read.rows, (_, value) => (typeof value === 'bigint' ? Number(value) : value))),
      ).toEqual(rows)
    }
  })
})
