import { readdirSync, readFileSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { projectRoot, python, realData, run, runCli, scratchFolder, warmLightning } from '../testing/environment.js'
import { loopback, pytestCases } from './testing/pytest.js'

describe.skipIf(!python)('under real trainers', () => {
  pytestCases(path.join(import.meta.dirname, 'testing/trainer_cases.py'))
})

/** Loaded by Python in each rank before the example. It lists each step's samples and loss. */
const SPY = `
import json, lightning
fit = lightning.Trainer.fit
class Spy(lightning.Callback):
    def on_train_batch_end(self, trainer, module, outputs, batch, number):
        with open(f"rank-{trainer.global_rank}.log", "a") as log:
            print(json.dumps([trainer.current_epoch, batch["__index__"].tolist(), outputs["loss"].item()]), file=log)
def spied(self, *arguments, **keywords):
    self.callbacks.append(Spy())
    fit(self, *arguments, **keywords)
lightning.Trainer.fit = spied`

test.skipIf(!python || !realData)(
  "the README's example trains on the flowers under two-rank Lightning",
  { timeout: 600_000 },
  () => {
    const readme = readFileSync(path.join(projectRoot, 'README.md'), 'utf8')
    const blocks = [...readme.matchAll(/^```(\w+)\n(.*?)^```/gms)]
    const block = (language: string, word: string) =>
      blocks.find(([, name, text]) => name === language && text.includes(word))![2]
    const cwd = scratchFolder({ 'loader.json': block('json', '"dataset"'), 'train.py': block('python', 'lightning') })
    const flowers = path.join(realData, 'flowers')
    symlinkSync(flowers, path.join(cwd, 'photos'))
    const exported = runCli(/^npm start -- (export .*)$/m.exec(readme)![1].split(' '), { cwd })
    expect(exported.status, exported.stderr).toBe(0)

    const PYTHONPATH = scratchFolder({ 'sitecustomize.py': SPY })
    const trained = run(warmLightning, ['train.py'], {
      cwd,
      env: { ...process.env, ...loopback, PYTHONPATH },
      timeout: 600_000,
    })
    expect(trained.status, trained.stderr).toBe(0)
    const steps = [0, 1].flatMap((rank) =>
      readFileSync(path.join(cwd, `rank-${rank}.log`), 'utf8')
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line) as [epoch: number, indices: number[], loss: number]),
    )
    const photos = readdirSync(flowers, { recursive: true }).filter((name) => String(name).endsWith('.jpg')).length
    const orders = [...new Set(steps.map(([epoch]) => epoch))].map((epoch) =>
      steps.flatMap(([at, indices]) => (at === epoch ? indices : [])),
    )
    expect(new Set(orders.map(String)).size).toBeGreaterThan(1)
    for (const order of orders) expect(order.sort((a, b) => a - b)).toEqual([...Array(photos).keys()])
    for (const [, , loss] of steps) expect(loss).toBeLessThan(5)
  },
)
