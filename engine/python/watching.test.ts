import path from 'node:path'
import { describe } from 'vitest'
import { python, scratchFolder } from '../testing/environment.js'
import { pytestCases } from './testing/pytest.js'

process.env.XDG_CONFIG_HOME = scratchFolder()

const files = ['finding_cases.py', 'watch_cases.py'].map((name) => path.join(import.meta.dirname, 'testing', name))

describe.skipIf(!python)('watching', () => pytestCases(...files))
