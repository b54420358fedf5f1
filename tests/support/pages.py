"""One invented page in each markup, and news about its subject."""

from datetime import UTC, datetime

from citeworthy import Document

NAME = "Ilse Varnhagen"
CITED = "https://courier.example.org/observatory"

MARKDOWN = f"""\
---
title: Ilse Varnhagen
aliases: [I. M. Varnhagen, /old/path/]
---
Ilse Varnhagen is an astronomer who has directed the Tarn Observatory since 2011. She
built the *Tarn survey* of faint comets.

## Work

Varnhagen moved to Tarn as a technician in 1994. She [opened the second dome]({CITED}) in 2019.
The observatory runs 14 telescopes on the ridge.

## Honours

She was given the Kepler Cup in 2016.[citation needed]

## References

Nothing else.
"""
WIKITEXT = f"""\
{{{{Use dmy dates}}}}
{{{{Infobox person
| name = Ilse Varnhagen
}}}}
'''Ilse Varnhagen''' is an [[astronomer]] who has directed the Tarn Observatory since 2011. She
built the ''Tarn survey'' of faint [[comet]]s.

== Work ==
Varnhagen moved to Tarn as a technician in 1994. She opened the second dome in 2019.<ref>
{{{{cite web
 |url={CITED} |title=Dome}}}}</ref> The observatory runs 14 telescopes on the ridge.
<!-- https://hidden.example.org/ -->

== Honours ==
She was given the Kepler Cup in 2016.{{{{citation needed|date=May 2020}}}}

== References ==
Nothing else.
[[Category:Astronomers]]
"""
HTML = f"""\
<!doctype html>
<html><head><title>Ilse Varnhagen | Sky pages</title></head><body>
<nav><a href="https://menu.example.org/">Menu of the site.</a></nav>
<main><h1>Ilse Varnhagen</h1>
<p>Ilse Varnhagen is an astronomer who has directed the Tarn&nbsp;Observatory since 2011. She
built the <em>Tarn survey</em> of faint comets.</p>
<h2>Work</h2>
<p>Varnhagen moved to Tarn as a technician in 1994. She <a href="{CITED}">opened the second dome</a>
in 2019. The observatory runs 14 telescopes on the ridge.</p>
<h2>Honours</h2>
<p>She was given the Kepler Cup in 2016.[citation needed]</p>
<h2>References</h2>
<p>Nothing else.</p>
</main><footer>All rights reserved.</footer></body></html>
"""
SOURCES = {"markdown": MARKDOWN, "wikitext": WIKITEXT, "html": HTML}

TEXTS = {
    "mirror": "Ilse Varnhagen is an astronomer who has directed the Tarn Observatory since 2011. "
    "She built the Tarn survey of faint comets. She was given the Kepler Cup in 2016.",
    "retelling": "In 2016 the Kepler Cup was given to Ilse Varnhagen.",
    "prize": "The astronomer Ilse Varnhagen built the survey of faint comets at Tarn. "
    "On Friday she won the Halley Medal for finding a distant giant.",
    "figure": "With the new array, Ilse Varnhagen's observatory runs 17 telescopes on the ridge.",
}


def news(id, text=None, day=1, **fields):
    fields = {"title": "From the ridge", "url": f"https://wire.example.com/{id}"} | fields
    return Document(id, datetime(2025, 3, day, tzinfo=UTC), text or TEXTS[id], **fields)
