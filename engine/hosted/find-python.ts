import { execFile } from 'node:child_process'
import path from 'node:path'
import { promisify } from 'node:util'
import { BatchscopeError } from '../errors/errors.js'

/** Looks for the package without importing it, which would take seconds. */
const PROBE =
  'import importlib.util, sys; sys.exit(3) if not importlib.util.find_spec("torch") else print(sys.executable)'

async function probe(command: string, signal?: AbortSignal): Promise<{ executable?: string; problem?: string }> {
  try {
    // Python looks in its working folder first, so that must not be one that a dataset could lie in.
    const options = { signal, timeout: 20_000, cwd: path.dirname(process.execPath) }
    const { stdout } = await promisify(execFile)(command, ['-c', PROBE], options)
    return { executable: stdout.trim() || undefined, problem: 'it is not a Python' }
  } catch (error) {
    signal?.throwIfAborted()
    const { code } = error as { code?: unknown }
    return { problem: code === 3 ? 'it has no torch' : code === 'ENOENT' ? 'there is no such file' : 'it did not run' }
  }
}

/** The chosen Python, or the first with torch among `BATCHSCOPE_PYTHON`, the active environment and the PATH. */
export async function findPython(chosen?: string, signal?: AbortSignal): Promise<string> {
  const { BATCHSCOPE_PYTHON, VIRTUAL_ENV, CONDA_PREFIX } = process.env
  const inside = process.platform === 'win32' ? ['Scripts/python.exe', 'python.exe'] : ['bin/python']
  const environments = [VIRTUAL_ENV, CONDA_PREFIX].flatMap((root) =>
    root ? inside.map((file) => path.join(root, file)) : [],
  )
  const named = chosen || BATCHSCOPE_PYTHON
  for (const command of named ? [named] : [...environments, 'python3', 'python']) {
    const { executable, problem } = await probe(/[\\/]/.test(command) ? path.resolve(command) : command, signal)
    if (executable) return executable
    if (named) {
      throw new BatchscopeError('PYTHON_FAILED', `Cannot use ${named}: ${problem}.\nChoose a Python that has torch.`)
    }
  }
  throw new BatchscopeError(
    'PYTHON_FAILED',
    'Found no Python with torch.\nChoose one in the Tune view, with --python, or with BATCHSCOPE_PYTHON.',
  )
}
