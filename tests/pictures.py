"""One digit, saved in the ways that people really save one."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from mlp_core.data import pictures  # noqa: F401  (teaches Pillow HEIC)

# Pen strokes for 0 to 9 on the 280 × 280 canvas.
DIGITS = [
    [[(140, 40), (95, 75), (85, 150), (105, 225), (150, 238), (190, 190), (190, 90), (140, 40)]],
    [[(150, 40), (142, 140), (134, 240)]],
    [[(85, 80), (120, 42), (175, 50), (188, 100), (140, 175), (80, 235), (205, 232)]],
    [[(85, 55), (150, 40), (185, 80), (128, 132), (192, 170), (170, 230), (82, 228)]],
    [[(100, 40), (75, 150), (200, 150)], [(165, 50), (160, 240)]],
    [[(195, 42), (102, 48), (92, 125), (165, 122), (195, 180), (155, 238), (82, 220)]],
    [[(175, 40), (115, 100), (90, 190), (130, 240), (188, 205), (170, 150), (95, 175)]],
    [[(70, 60), (140, 58), (210, 60), (170, 140), (130, 230)]],
    [[(140, 40), (95, 80), (185, 190), (140, 240), (92, 195), (185, 80), (140, 40)]],
    [[(185, 65), (135, 40), (88, 85), (115, 135), (183, 105), (185, 65), (168, 240)]],
]


def side_by_side(digits, rng):
    """A number on the canvas. Sizes differ by ±20%, and gaps are 5% to 50% of a digit."""
    strokes, left = [], 0
    for digit in digits:
        points = np.concatenate(digit)
        scale = rng.uniform(0.8, 1.2) / np.ptp(points, axis=0).max()
        width, height = np.ptp(points, axis=0) * scale
        corner = (left, rng.uniform(-0.1, 0.1) - height / 2)
        strokes += [(np.array(stroke) - points.min(axis=0)) * scale + corner for stroke in digit]
        left += width + rng.uniform(0.05, 0.5)
    scale = min(130, 260 / left)
    return [stroke * scale + (10, 140) for stroke in strokes]


def ink(strokes, size=(280, 280), pen=16, scale=1.0, at=(0, 0)):
    """White strokes on black."""
    page = Image.new("L", size)
    draw = ImageDraw.Draw(page)
    for stroke in strokes:
        points = [tuple(point) for point in np.asarray(stroke) * scale + at]
        draw.line(points, fill=255, width=pen)
        for point in points:
            draw.circle(point, pen / 2, fill=255)
    return page.filter(ImageFilter.GaussianBlur(0.6))


def saved(picture, kind="PNG", **options):
    content = io.BytesIO()
    picture.save(content, kind, **options)
    return content.getvalue()


def paper(seed, ruled=False, squared=False, shadow=False, table=0, hand=False, size=(1200, 900)):
    """A sheet in uneven light, as RGB floats."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[: size[1], : size[0]].astype(np.float32)
    tilt = rng.uniform(-0.08, 0.08)
    sheet = np.ones((*x.shape, 3), np.float32) * (235, 230, 220)
    if ruled or squared:
        sheet[(y + tilt * x * (1 + y / 4000)) % 110 < 3] = (140, 160, 200)
    if ruled:
        sheet[abs(x - tilt * y - 170) < 2] = (215, 110, 120)
    if squared:
        sheet[(x - tilt * y) % 110 < 3] = (140, 160, 200)
    if table:
        sheet[(abs(x + tilt * y - 600) > table) | (abs(y - tilt * x - 450) > 0.85 * table)] = 50
    light = 1 - 0.3 * x / size[0]
    if shadow:
        light *= 1 - 0.25 * (
            1 + np.tanh((y - rng.uniform(0.3, 0.7) * size[1] + 0.4 * (x - 600)) / 25)
        )
    if hand:
        light *= 0.78 + 0.22 * np.tanh((np.hypot((x - 700) / 1, (y - 800) / 4) - 90) / 12)
    return sheet, light[..., None], rng


def phone_photo(strokes=(), seed=0, width=4, **kind):
    """Thin blue ballpoint, with sensor noise."""
    sheet, light, rng = paper(seed, **kind)
    pen = np.asarray(ink(strokes, (1200, 900), width, 2.0, (330, 160)))[..., None] / 255
    pixels = (sheet * (1 - pen) + pen * (40, 50, 120)) * light + rng.normal(0, 4, light.shape)
    return saved(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), "JPEG", quality=80)


def on_transparent(mask, colour):
    picture = Image.new("RGBA", mask.size, colour)
    picture.putalpha(mask)
    return picture


def turned(picture, kind, **options):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(picture.rotate(90, expand=True), kind, exif=exif.tobytes(), **options)


def tight(mask):
    return mask.crop(mask.point(lambda value: 255 * (value > 127)).getbbox())


def dark(strokes):
    return ImageOps.invert(ink(strokes))


def card(strokes):
    """A white card on a transparent ground."""
    ground = Image.new("RGBA", (500, 500))
    ground.paste(dark(strokes), (60, 100))
    return ground


def on_desk(strokes, angle, at=(330, 150)):
    """A small card, turned, on wood. The writing stays upright."""
    y, x = np.mgrid[:540, :720]
    desk = Image.fromarray((75 + 12 * np.sin(y / 3 + np.sin(x / 60)) - x / 40).astype(np.uint8))
    outline = Image.new("L", (280, 280))
    outline.paste(255, (30, 30, 250, 250))
    writing = ink(strokes, pen=3, scale=0.55, at=(63, 63))
    desk.paste(writing.point(lambda value: 220 - 0.6 * value), at, outline.rotate(angle))
    return desk


def chisel_tip(strokes):
    """Broad where it moves up or down, and fine across, in uneven light."""
    line = np.asarray(ink(strokes, (420, 400), 5, 1.3, (30, 20)))
    pen = np.max([np.roll(line, shift, axis=1) for shift in range(-14, 15)], axis=0)
    light = np.linspace(1, 0.85, 400)[:, None]
    return Image.fromarray(((205 - 0.7 * pen) * light).astype(np.uint8))


def ruled_thumbnail(strokes):
    y, x = np.mgrid[:280, :280]
    lines = np.where((y + 0.05 * x) % 40 < 10, 0.86, 1)
    pixels = 210 * lines * (1 - 0.2 * np.asarray(ink(strokes)) / 255)
    return Image.fromarray(pixels.astype(np.uint8)).reduce(8)


VARIANTS = {
    "dark on light": lambda s: saved(dark(s)),
    "light on dark": lambda s: saved(ink(s)),
    "chalk on green": lambda s: saved(ImageOps.colorize(ink(s), "#2a4a35", "#e8e8e0")),
    "pencil": lambda s: saved(ImageOps.colorize(ink(s, pen=3), "#e6e6e6", "#a0a0a0")),
    "marker": lambda s: saved(ImageOps.invert(ink(s, pen=26))),
    "black on transparent": lambda s: saved(on_transparent(ink(s), "black")),
    "white on transparent": lambda s: saved(on_transparent(ink(s), "white")),
    "card on transparent": lambda s: saved(card(s)),
    "small in a corner": lambda s: saved(ink(s, (1000, 700), 6, 0.5, (820, 20))),
    "tight crop": lambda s: saved(ImageOps.invert(tight(ink(s)))),
    "tight crop, light": lambda s: saved(tight(ink(s, pen=24))),
    "tight crop, thin": lambda s: saved(ImageOps.invert(tight(ink(s, pen=4)))),
    "28 pixels": lambda s: saved(ink(s, pen=20).reduce(10)),
    "palette": lambda s: saved(dark(s).convert("RGB").quantize(8)),
    "one bit": lambda s: saved(dark(s).convert("1", dither=Image.Dither.NONE)),
    "16 bits": lambda s: saved(Image.fromarray(np.asarray(dark(s)).astype(np.uint16) * 200 + 9000)),
    "jpeg": lambda s: saved(dark(s), "JPEG", quality=30),
    "cmyk": lambda s: saved(dark(s).convert("CMYK"), "JPEG"),
    "exif": lambda s: turned(dark(s), "JPEG"),
    "webp": lambda s: saved(dark(s), "WEBP"),
    "gif": lambda s: saved(dark(s), "GIF"),
    "transparent gif": lambda s: saved(
        on_transparent(ink(s).point(lambda v: 255 * (v > 127)), "black"), "GIF"
    ),
    "bmp": lambda s: saved(dark(s), "BMP"),
    "heic": lambda s: saved(dark(s).convert("RGB"), "HEIF"),
    "heic, turned": lambda s: turned(dark(s).convert("RGB"), "HEIF"),
    "avif": lambda s: saved(dark(s).convert("RGB"), "AVIF", speed=10),
    "avif, turned": lambda s: turned(dark(s).convert("RGB"), "AVIF", speed=10),
    "float tiff": lambda s: saved(Image.fromarray(np.asarray(dark(s), np.float32) / 255), "TIFF"),
    "red on green": lambda s: saved(ImageOps.colorize(ink(s), "#32a032", "#f04646")),
    "in a frame": lambda s: saved(ImageOps.expand(dark(s).reduce(2), 2, 40)),
    "in a form's box": lambda s: saved(ImageOps.expand(ImageOps.expand(dark(s), 3, 0), 9, 255)),
    "with two sides of a frame": lambda s: saved(
        ImageOps.expand(ink(s).reduce(2), (2, 0, 0, 1), 255)
    ),
    "ruled thumbnail": lambda s: saved(ruled_thumbnail(s)),
    "photo of a card on a desk": lambda s: saved(on_desk(s, 20), "JPEG"),
    "photo of a card, half out": lambda s: saved(on_desk(s, -6, at=(-25, 90)), "JPEG"),
    "photo of a slate on a wall": lambda s: saved(ImageOps.invert(on_desk(s, 5)), "JPEG"),
    "photo of a chisel tip": lambda s: saved(chisel_tip(s), "JPEG"),
    "photo in shadow": lambda s: phone_photo(s, 1, shadow=True),
    "photo, ruled": lambda s: phone_photo(s, 2, ruled=True),
    "photo, ruled, in shadow": lambda s: phone_photo(s, 3, ruled=True, shadow=True),
    "photo, squared": lambda s: phone_photo(s, 4, squared=True),
    "photo, a finger's shadow": lambda s: phone_photo(s, 6, hand=True),
    "photo of a blackboard": lambda s: saved(
        ImageOps.invert(Image.open(io.BytesIO(phone_photo(s, 8))))
    ),
    "photo of a marker": lambda s: phone_photo(s, 9, width=30, shadow=True),
    "photo, cropped": lambda s: saved(
        Image.open(io.BytesIO(phone_photo(s, 10, ruled=True))).crop(
            ink(s, (1200, 900), 30, 2.0, (330, 160)).getbbox()
        )
    ),
    "photo with the table": lambda s: phone_photo(s, 5, table=540),
    "photo of a note on a table": lambda s: phone_photo(s, 7, table=400),
    "photo of a note in shadow": lambda s: phone_photo(s, 11, table=430, shadow=True),
}
