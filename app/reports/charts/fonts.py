"""Fonts for a PNG, whose text the server draws. matplotlib's own font lacks Chinese, among other scripts."""

import logging
from contextlib import suppress

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

logging.getLogger(font_manager.__name__).setLevel(logging.ERROR)  # a fallback with no bold face is no fault


def add_fallback_fonts(figure: Figure) -> set[str]:
    """Have the machine's fonts draw what the usual one cannot. Returns the letters that none of them has."""
    texts = figure.findobj(Text)
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    missing = {letter for text in texts for letter in text.get_text() if not usual.get_char_index(ord(letter))}
    families = ["sans-serif"]
    for path in sorted(font_manager.findSystemFonts()) if missing else ():
        with suppress(OSError, RuntimeError):  # not every font file can be scaled, or read
            font = FT2Font(path)
            if found := {letter for letter in missing if font.get_char_index(ord(letter))}:
                font_manager.fontManager.addfont(path)
                families.append(font.family_name)
                missing -= found
    for text in texts:
        text.set_fontfamily(families)
    return missing
