"""The default beside Models A, B and C: python benchmarks/models_quality.py DATA_FOLDER [DATASET]

These are the first table of `citeworthy study stories`, without the sweeps that take its time.
"""

import resource
import sys
from pathlib import Path
from time import process_time

from citeworthy import Dataset, replay
from citeworthy.errors import refuse
from citeworthy.studies.stories.filtering import Grid
from citeworthy.studies.stories.forests import TREES
from citeworthy.studies.stories.gathering import gather
from citeworthy.studies.stories.methods import B_STORIES, C_NEIGHBOURS, C_STORIES
from citeworthy.studies.stories.study import MODELS
from citeworthy.studies.stories.trials import Trials

GOALS = {"optech-threads": 0.44, "blog-comments": 0.13}
GRID = Grid((B_STORIES,), (C_STORIES,), (C_NEIGHBOURS,), ((B_STORIES, C_NEIGHBOURS),))


def report(folder: Path) -> None:
    dataset, started = Dataset(folder), process_time()
    default = list(replay(folder))
    seconds, peak = process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"`{folder.name}`: the default took {seconds:.0f} s of CPU and {megabytes:.0f} MB\n")
    print("| Model | ap | f1 | max_f1 | ap, replies | f1, replies | Goal (ap) | Ratio |")
    print("|---" * 8 + "|", flush=True)
    trials = Trials(dataset, gather(dataset, GRID, TREES, refuse, None))
    results = {name: trials.streamed(names, TREES).marked for name, names in MODELS.items()}
    for name, marked in (results | {"Default": trials.of_replay(default)}).items():
        whole, replies = marked.measures(), marked.measures(trials.replies.astype(float))
        figures = [whole["ap"], whole["f1"], whole["max_f1"], replies["ap"], replies["f1"]]
        cells, goal = " | ".join(f"{figure:.3f}" for figure in figures), GOALS[folder.name]
        print(f"| {name} | {cells} | {goal} | {whole['ap'] / goal:.2f} |")
    print()


if __name__ == "__main__":
    if len(sys.argv) < 2 or not GOALS.keys() >= set(sys.argv[2:]):
        sys.exit(__doc__)
    for name in sys.argv[2:] or GOALS:
        report(Path(sys.argv[1], name))
