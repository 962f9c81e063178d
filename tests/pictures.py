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
}
