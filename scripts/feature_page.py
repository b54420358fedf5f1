"""Print docs/features.md from the features' declarations."""

from citeworthy.ranking.features import FEATURES

INTRODUCTION = """\
# Features

`make docs` writes this page from the declarations in `src/citeworthy/ranking/features/`.

A *label* is a judgment, or silence where that counts as a miss. A candidate's *sort* is a
guessed name, a reply, or an opening post or article. A feature that does not apply is missing.

*Trend* is the only direction in which the ranker may use a feature. *Learned* features rest on
labels, and the inbox works them out afresh. The shipped model uses only *portable* ones."""

SUBJECTS = {
    "document": "The document",
    "vocabulary": "Its words",
    "mentions": "How it names the target",
    "target": "The target",
    "similarity": "How it resembles an entity",
    "topics": "How it matches a topic",
    "author": "Author and source",
    "thread": "The thread",
    "story_posts": "A story's post",
    "story_authors": "Its author",
    "timing": "Time",
}

print(INTRODUCTION)
for subject in sorted({feature.subject for feature in FEATURES}, key=list(SUBJECTS).index):
    print(f"\n## {SUBJECTS[subject]}\n\n| Feature | Meaning | Trend | Notes |\n|---|---|---|---|")
    for feature in FEATURES:
        if feature.subject == subject:
            trend = {1: "helps", 0: "", -1: "hurts"}[feature.trend]
            notes = "learned" * feature.learned + "portable" * feature.portable
            print(f"| `{feature.name}` | {feature.meaning} | {trend} | {notes} |")
