import { readFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import type { HealthReport } from '../../inspect/health/report/report.js'
import { blobs } from '../../inspect/health/testing/pictures.js'
import { encodePng } from '../../media/testing/png.js'
import { runCli, scratchFolder } from '../../testing/environment.js'

const BROKEN = ['=SUM(1,2)/\x1b[31mred.png', '@cats/cut.png']

describe('batchscope check', () => {
  const folder = scratchFolder({
    'data/=SUM(1,2)/good.png': encodePng(blobs(1)),
    'data/@cats/good.png': encodePng(blobs(2)),
    [`data/${BROKEN[0]}`]: 'not a picture',
    [`data/${BROKEN[1]}`]: encodePng(blobs(3)).subarray(0, 500),
    'loader.json': JSON.stringify({ version: 1, dataset: { path: 'data', exclude: [...BROKEN, 'gone.png'] } }),
  })

  it('prints JSON, and exits 1 when a sample is unreadable', () => {
    const { status, stdout } = runCli(['check', 'data', '--json'], { cwd: folder })
    expect(status).toBe(1)
    expect(JSON.parse(stdout) as HealthReport).toMatchObject({
      scanned: 4,
      findings: [
        { kind: 'unreadable', split: 'train', index: 0, key: BROKEN[0] },
        { kind: 'truncated', split: 'train', index: 2, key: BROKEN[1] },
      ],
    })
  })

  it("keeps a dataset's text from driving the terminal or a spreadsheet", () => {
    const { stdout } = runCli(['check', 'data', '--csv', 'report.csv'], { cwd: folder })
    expect(stdout).toContain('\\u001b[31mred.png')
    expect(stdout).not.toContain('\x1b')
    const csv = readFileSync(path.join(folder, 'report.csv'), 'utf8')
    expect(csv).toContain(`unreadable,train,0,"'=SUM(1,2)/`)
    expect(csv).toContain(`truncated,train,2,"'@cats/cut.png"`)
  })

  it.each(['rows.csv', '*.csv', '.'])('never saves its report over a file of the dataset %s', (dataset) => {
    const cwd = scratchFolder({ 'rows.csv': 'a,b\n1,2\n' })
    const { status, stderr } = runCli(['check', dataset, '--csv', 'rows.csv'], { cwd })
    expect(stderr).toContain('inside the dataset')
    expect(status).toBe(2)
    expect(readFileSync(path.join(cwd, 'rows.csv'), 'utf8')).toBe('a,b\n1,2\n')
  })

  it("follows a config's exclusions", () => {
    const { status, stdout, stderr } = runCli(['check', 'loader.json'], { cwd: folder })
    expect(stderr).toContain('1 exclusion matches no sample')
    expect(stdout).toBe('Scanned 2 samples, and left out 2 that the config excludes. No problems found.\n')
    expect(status).toBe(0)
  })
})
