// ssh runs this for each of its questions, and takes what it prints as the answer.
import { connect } from 'node:net'

const [socketPath, text] = process.argv.slice(2)

process.exitCode = 1
const app = connect(socketPath).on('data', () => (process.exitCode = 0))
app.write(`${JSON.stringify([text, process.env.SSH_ASKPASS_PROMPT ?? ''])}\n`)
app.pipe(process.stdout)
