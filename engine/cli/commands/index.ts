import type { CommandDefinition } from '../command.js'
import { adoptCommand } from './adopt.js'
import { checkCommand } from './check.js'
import { dumpCommand } from './dump.js'
import { exportCommand } from './export.js'
import { headCommand } from './head.js'
import { initCommand } from './init.js'
import { inspectCommand } from './inspect.js'
import { openCommand } from './open.js'
import { runCommand } from './run.js'
import { serveCommand } from './serve.js'
import { tuneCommand } from './tune.js'
import { watchCommand } from './watch.js'

export const commands: CommandDefinition[] = [
  inspectCommand,
  initCommand,
  headCommand,
  dumpCommand,
  checkCommand,
  runCommand,
  tuneCommand,
  watchCommand,
  adoptCommand,
  exportCommand,
  serveCommand,
  openCommand,
]
