import path from 'node:path'
import { describe } from 'vitest'
import { pytestCases } from '../python/testing/pytest.js'
import { python } from '../testing/environment.js'

describe.skipIf(!python)("geometric ops, beside torchvision's v2", () => {
  pytestCases(path.join(import.meta.dirname, 'testing/geometry_cases.py'))
})
