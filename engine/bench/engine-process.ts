// Our side of the benchmark, through the public API, answering as pytorch_peer.py does.
import { createInterface } from 'node:readline'
import { openLoader, type Config, type Tensor } from '../index.js'
import type { EpochReport } from './peer-process.js'

const [config, buffers] = process.argv.slice(2)
const loader = await openLoader(JSON.parse(config) as Config, { reuseBuffers: buffers === 'reuse' })
for await (const request of createInterface({ input: process.stdin })) {
  const report: EpochReport = { seconds: 0, samples: 0, labelSum: 0, form: '' }
  const started = performance.now()
  for await (const batch of loader) {
    const image = (batch.image ?? batch.jpg) as Tensor
    const labels = ((batch.label ?? batch.cls) as Tensor<'int64'>).data
    report.samples += labels.length
    for (const label of labels) report.labelSum += Number(label)
    report.form = `${image.dtype} ${image.shape.slice(1).join('x')}`
    if (request === 'first') {
      console.log(JSON.stringify(report))
      break
    }
  }
  if (request !== 'first') console.log(JSON.stringify({ ...report, seconds: (performance.now() - started) / 1000 }))
}
await loader.close()
