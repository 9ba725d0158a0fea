import path from 'node:path'
import { describe } from 'vitest'
import { pytestCases } from '../python/testing/pytest.js'
import { python } from '../testing/environment.js'

describe.skipIf(!python || process.platform === 'win32')("the PyTorch export's readers", () => {
  pytestCases(path.join(import.meta.dirname, 'testing/reader_cases.py'))
})
