"""Take the README's picture of the desk on the sample. It needs Chromium and the dev extra.

Usage: python scripts/desk_picture.py docs/desk.png
"""

import shutil
import sys
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

from citeworthy import Workspace
from citeworthy.sample.demo import load_demo

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.desks import CHROMIUM_OPTIONS, serving

with TemporaryDirectory() as scratch, Workspace(Path(scratch, "demo.db")) as workspace:
    load_demo(workspace)
    with serving(workspace.path, is_demo=True) as url, sync_playwright() as playwright:
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_OPTIONS)
        page = browser.new_page(viewport={"width": 1120, "height": 790})
        page.goto(url)
        picture = Image.open(BytesIO(page.screenshot()))
picture.convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE).save(sys.argv[1], optimize=True)
