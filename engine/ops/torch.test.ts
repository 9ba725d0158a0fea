import path from 'node:path'
import { describe } from 'vitest'
import { pytestCases } from '../python/testing/pytest.js'
import { python } from '../testing/environment.js'

describe.skipIf(!python)('ops, beside their Python counterparts', () => {
  pytestCases(path.join(import.meta.dirname, 'testing/torch_cases.py'))
})
