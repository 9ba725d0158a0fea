import type { DatasetDescription } from '../../dataset/description.js'
import { holdsClasses } from '../../inspect/objects/object-fields.js'
import { classBalance } from '../../inspect/statistics/class-balance.js'

export default async function countClasses(description: DatasetDescription): Promise<number[] | undefined> {
  const field = description.fields.find((each) => holdsClasses(each) && each.classes)
  if (!field?.classes) return undefined
  const { classes } = await classBalance({ description }, field, () => undefined)
  const counts = new Map(classes.map(({ label, counts: [count] }) => [label, count]))
  return Array.from(field.classes, (_name, label) => counts.get(label) ?? 0)
}
