import path from 'node:path'
import { describe } from 'vitest'
import { pytestCases } from '../../python/testing/pytest.js'
import { python } from '../../testing/environment.js'

describe.skipIf(!python)('speech in the exports and the example', () => {
  pytestCases(path.join(import.meta.dirname, 'testing/export_cases.py'))
})
