import fc from 'fast-check'
import { expect, test } from 'vitest'
import { decodeText, encodingOf } from './text.js'

const windows1252 = (text: string) => Buffer.from(text.replace('€', '\x80').replace('’', '\x92'), 'latin1')

test.each([
  'id,name\n1,Café €\n',
  'name;city\nMüller;Köln\nWeiß;Zürich\n',
  'BMI,name\n21,José Muñoz\n',
  'n\nSøren\nÅse\nÞórður\n',
  't\n20°C\n5 µg\n£3\n',
  'id,t\n1,it’s\n',
  'x\nJosé\n',
  'x\nà la\nÄ\nAÇÃO\n±2\n',
  `name,mass\n${'José Muñoz,3750\nnaïve,4200\n'.repeat(300)}`,
])('%j reads the same from UTF-8, UTF-16 and Windows-1252', async (text) => {
  const marked = Buffer.from(`\ufeff${text}`, 'utf16le')
  const forms = [Buffer.from(text), Buffer.from(`\ufeff${text}`), marked, Buffer.from(marked).swap16()]
  for (const bytes of [...forms, windows1252(text)]) expect(await decodeText(bytes)).toBe(text)
})

test('one accent settles the encoding, however late, and wherever a chunk ends', async () => {
  const plain = Buffer.from('1,plain row\n'.repeat(30_000))
  expect(await encodingOf([plain, plain, windows1252('2,naïve\n')])).toBe('windows-1252')
  expect(await encodingOf([Buffer.concat([plain, Buffer.of(0xc3)]), Buffer.of(0xa9, 10)])).toBe('utf-8')
})

test.each([
  'id,name\n1,José\0\n',
  'id,name\n1,José\0\n\n',
  'id,name\n1,Bo\0\0\0\0\n2,Ann\0\0\0\n',
  'a,b\n1,xy\0\n2,ab\0\n',
])('the NULs in %j do not make it UTF-16', async (text) => expect(await decodeText(Buffer.from(text))).toBe(text))

test.each(['id,name\n1,Café\n', 'имя,город\nИван,Москва\n'])('%j is known as UTF-16 with no mark', async (text) => {
  expect(await decodeText(Buffer.from(text, 'utf16le'))).toBe(text)
  expect(await decodeText(Buffer.from(text, 'utf16le').swap16())).toBe(text)
})

test('UTF-8 is never taken for anything else', async () => {
  const text = fc.string({ unit: 'binary' }).filter((each) => !each.includes('\0') && !each.startsWith('\ufeff'))
  const property = fc.asyncProperty(text, async (each) => void expect(await decodeText(Buffer.from(each))).toBe(each))
  await fc.assert(property, { seed: 4, numRuns: 200 })
})
