import path from 'node:path'
import { expect, it } from 'vitest'
import { scratchFolder } from '../testing/environment.js'
import { nameIn, namesIn } from './names.js'
import { parseReference } from './reference.js'

const SCRIPT = `"""Usage:
loader = DataLoader(example)
"""
class Rows(torch.utils.data.Dataset):
    inner = DataLoader([])
rows = Rows()  # batch = DataLoader(rows)
train, val = random_split(
    rows, [0.8, 0.2]
)
batches: DataLoader = DataLoader(train)
model = Net()
dataset = "cifar"
def make(size: tuple[int, int] = (1, 2), **options) -> DataLoader:
    return DataLoader(rows)
def get_loader(split):
    return DataLoader(rows)
def main():
    for batch in DataLoader(rows): pass
held_out = get_loader("val")
loaders = {name: get_loader(name) for name in SPLITS}
class Data(L.LightningDataModule):
    def __init__(self, size=3): pass
class Needy(L.LightningDataModule):
    def __init__(self, folder): pass
if __name__ == "__main__":
    hidden = DataLoader(rows)
`
const NAMES = ['rows', 'train', 'val', 'batches', 'make', 'held_out', 'loaders', 'Data']

it.each([
  ['train.py:loader', { file: 'train.py', name: 'loader' }],
  ['C:\\my work\\a:b.py:module.train_loader()', { file: 'C:\\my work\\a:b.py', name: 'module.train_loader' }],
  ['train.py', { file: 'train.py' }],
  ['train.py:', { file: 'train.py' }],
  ['train.py/data.csv', undefined],
  ['x.npy', undefined],
])('reads the path %s', (location, expected) => {
  expect(parseReference(location)).toEqual(expected)
})

it('finds the names that can be opened, and no others', () => {
  expect(namesIn(SCRIPT).map(({ name }) => name)).toEqual(NAMES)
  expect(namesIn(SCRIPT)[1].code).toBe('train, val = random_split(')
})

it.each([
  ['CRLF and a BOM', Buffer.from(`\ufeff${SCRIPT.replaceAll('\n', '\r\n')}`)],
  ['UTF-16', Buffer.from(`\ufeff${SCRIPT}`, 'utf16le')],
  ['no last newline', Buffer.from(SCRIPT.trimEnd())],
])('offers them for a file with %s', async (_how, bytes) => {
  const file = path.join(scratchFolder({ 'train.py': bytes }), 'train.py')
  await expect(nameIn({ file })).rejects.toMatchObject({ details: { readings: NAMES.map((title) => ({ title })) } })
})
