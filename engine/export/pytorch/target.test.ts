import path from 'node:path'
import { describe } from 'vitest'
import { pytestCases } from '../../python/testing/pytest.js'
import { python } from '../../testing/environment.js'

describe.skipIf(!python)('the plain PyTorch export, beside the engine', () => {
  pytestCases(path.join(import.meta.dirname, '../testing/pytorch_cases.py'))
})
