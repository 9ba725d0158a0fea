import { config } from 'zod/v4/core'

// Zod probes for `new Function` when a schema is made, which the content security policy reports as a violation.
config({ jitless: true })
