import { kernel } from '../../ops/kernels/memory.js'
import './job-runner.js'

export default function warmUp(): void {
  kernel()
}
