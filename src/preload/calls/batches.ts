export const batchesCalls = {}
