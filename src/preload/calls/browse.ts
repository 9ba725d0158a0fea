export const browseCalls = {}
