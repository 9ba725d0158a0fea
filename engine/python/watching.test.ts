import path from 'node:path'
import { describe } from 'vitest'
import { python, scratchFolder } from '../testing/environment.js'
import { pytestCases } from './testing/pytest.js'

process.env.XDG_CONFIG_HOME = scratchFolder()

describe.skipIf(!python)('watching', () => pytestCases(path.join(import.meta.dirname, 'testing/watch_cases.py')))
describe.skipIf(!python)('findings', () => pytestCases(path.join(import.meta.dirname, 'testing/finding_cases.py')))
