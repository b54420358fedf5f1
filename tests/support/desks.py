"""A real desk on loopback, in a thread."""

from contextlib import contextmanager
from threading import Thread

from citeworthy.web.access import Access
from citeworthy.web.server import DeskServer

# With these, Chromium calls no host by itself.
CHROMIUM_OPTIONS = [
    *("--no-sandbox", "--disable-background-networking", "--disable-component-update"),
    *("--disable-sync", "--no-first-run", "--disable-quic"),
    # An imitated graphics card, the toolbar's pages and spare processes would triple the time.
    *("--disable-gpu", "--disable-software-rasterizer"),
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,RenderDocument,"
    "SpareRendererForSitePerProcess,BackForwardCache,PaintHolding,"
    # This flag replaces Playwright's own, which turns these off.
    "Translate,OptimizationHints,MediaRouter,AutofillServerCommunication,HttpsUpgrades",
]


@contextmanager
def serving(path, *, is_demo=False, **access):
    server = DeskServer(path, Access(**access), 0, is_demo=is_demo)
    thread = Thread(target=server.run)
    thread.start()
    try:
        yield server.url
    finally:
        server.stop()
        thread.join()
