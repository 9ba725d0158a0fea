import path from 'node:path'
import { describe } from 'vitest'
import { pytestCases } from '../../python/testing/pytest.js'
import { python } from '../../testing/environment.js'

describe.skipIf(!python)('text, beside transformers', () => {
  pytestCases(path.join(import.meta.dirname, 'testing/chat_cases.py'))
})
