import { cpSync } from 'node:fs'
import path from 'node:path'
import { beforeAll, describe, expect, it } from 'vitest'
import { openSource } from '../../formats/open.js'
import { fashionMnist, python, realData, runPython, scratchFolder } from '../../testing/environment.js'
import type { HealthReport } from './report/report.js'
import { scanHealth } from './scan.js'

/** Splits the flowers into train and val, then plants faults. Each made from a photo replaces it. */
const PLANT = `
import pathlib, shutil, sys
from PIL import Image
root = pathlib.Path(sys.argv[1])
def move(source, name):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    return source.rename(root / name)
for folder in sorted(p for p in (root / "train").iterdir() if p.is_dir() and p.name != "tulips"):
    for file in sorted(folder.iterdir())[:4]:
        move(file, f"val/{folder.name}/{file.name}")
photos = iter(sorted((root / "train/roses").iterdir()) + sorted((root / "train/daisy").iterdir()))
take = lambda name: move(next(photos), "train/roses/" + name)
def remake(name, change, kind="JPEG", **options):
    file = take(name)
    change(Image.open(file).convert("RGB")).save(file, kind, **options)
same = lambda image: image
(root / "train/roses/text.jpg").write_text("<html>Not found</html>")
cut = take("cut.jpg"); cut.write_bytes(cut.read_bytes()[:20000])
remake("really-png.jpg", same, "PNG")
remake("cmyk.jpg", lambda image: image.convert("CMYK"))
remake("grey.jpg", lambda image: image.convert("L"))
remake("alpha.png", lambda image: image.convert("RGBA"), "PNG")
exif = Image.Exif(); exif[274] = 6
remake("turned.jpg", same, exif=exif)
remake("tiny.jpg", lambda image: image.resize((24, 18)))
remake("huge.jpg", lambda image: image.resize((2400, 1800)))
remake("strip.jpg", lambda image: image.resize((1200, 120)))
Image.new("RGB", (500, 375), (200, 30, 90)).save(root / "train/roses/blank.jpg")
shutil.copy(take("twin-a.jpg"), root / "train/roses/twin-b.jpg")
shutil.copy(take("disputed.jpg"), root / "train/tulips/disputed.jpg")
Image.open(take("large.jpg")).resize((224, 224)).save(root / "train/roses/small.jpg", quality=50)
leaked = Image.open(take("leaked.jpg"))
leaked.resize((leaked.width // 2, leaked.height // 2)).save(root / "val/roses/leaked.jpg", quality=40)
move(next(photos), "train/orchids/only.jpg")`

/** Gives every photo a copy, in one of several ways. */
const COPY_ALL = `
import pathlib, sys
from PIL import Image
ways = [(0.5, 30, Image.BICUBIC), (0.25, 60, Image.LANCZOS), (0.6, 75, Image.NEAREST), (1.3, 20, Image.BILINEAR)]
for at, file in enumerate(sorted(pathlib.Path(sys.argv[1]).rglob("*.jpg"))):
    scale, quality, method = ways[at % 4]
    image = Image.open(file)
    image.resize((int(image.width * scale), int(image.height * scale)), method).save(f"{file}.copy.jpg", quality=quality)`

const scan = async (folder: string): Promise<HealthReport> =>
  scanHealth(await openSource({ path: folder, exclude: [] }))

function flowersAfter(script: string): Promise<HealthReport> {
  const folder = scratchFolder()
  cpSync(path.join(realData, 'flowers'), path.join(folder, 'train'), { recursive: true })
  runPython(script, [folder])
  return scan(folder)
}

describe.skipIf(!realData || !python)('the flowers', () => {
  let planted: HealthReport
  beforeAll(async () => void (planted = await flowersAfter(PLANT)))

  it('have no findings when untouched', async () => {
    expect(await scan(path.join(realData, 'flowers'))).toMatchObject({ complete: true, scanned: 120, findings: [] })
  })

  it('show each planted fault, and no other', () => {
    const summary = planted.findings.map(
      ({ kind, key, split, keep }) => `${kind} ${key || split}${keep ? ' stays' : ''}`,
    )
    expect(summary).toEqual([
      'unreadable train/roses/text.jpg',
      'truncated train/roses/cut.jpg',
      'duplicate-leak val/roses/leaked.jpg stays',
      'duplicate-leak train/roses/leaked.jpg',
      'duplicate-label-conflict train/roses/disputed.jpg stays',
      'duplicate-label-conflict train/tulips/disputed.jpg',
      'duplicate train/roses/disputed.jpg stays',
      'duplicate train/tulips/disputed.jpg',
      'duplicate train/roses/twin-a.jpg stays',
      'duplicate train/roses/twin-b.jpg',
      'near-duplicate train/roses/large.jpg stays',
      'near-duplicate train/roses/small.jpg',
      'blank train/roses/blank.jpg',
      'missing-class val',
      'missing-class val',
      'rare-class train/orchids/only.jpg',
      'wrong-extension train/roses/really-png.jpg',
      'colour-mode train/roses/alpha.png',
      'colour-mode train/roses/cmyk.jpg',
      'colour-mode train/roses/grey.jpg',
      'exif-rotation train/roses/turned.jpg',
      'size-outlier train/roses/huge.jpg',
      'size-outlier train/roses/tiny.jpg',
      'aspect-outlier train/roses/strip.jpg',
    ])
  })

  it('are each matched with their resized and recompressed copy', async () => {
    const pairs = (await flowersAfter(COPY_ALL)).findings.filter(({ kind, keep }) => kind === 'near-duplicate' && keep)
    expect(pairs).toHaveLength(120)
    for (const { key, related } of pairs)
      expect(related?.key.replace('.copy.jpg', '')).toBe(key.replace('.copy.jpg', ''))
  })
})

describe.skipIf(!fashionMnist)('Fashion-MNIST', () => {
  it('is not drowned in findings, though its pictures resemble each other', async () => {
    const { scanned, findings } = await scan(fashionMnist)
    expect(scanned).toBe(70_000)
    expect(findings.length).toBeLessThan(700)
  })
})
