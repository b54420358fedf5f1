"""`citeworthy kba`: runs and scores in the formats of TREC KBA."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import typer

from citeworthy.cli.options import Json, Out
from citeworthy.cli.output import write_bytes
from citeworthy.cli.terminal import print_measures, reporting, warn
from citeworthy.experiments.kba import score_kba

app = typer.Typer()
kba = typer.Typer(no_args_is_help=True, help="Make and score runs on the files of TREC KBA.")
app.add_typer(kba, name="kba")

Positive = Annotated[
    Literal["useful", "vital"],
    typer.Option(help="The lowest grade that is a hit.", case_sensitive=False),
]


@kba.command()
def run(
    chunks: Annotated[list[Path], typer.Argument(metavar="CHUNK", help="Files or folders.")],
    topics: Annotated[Path, typer.Option(metavar="FILE", help="The topics, as JSON.")],
    judgments: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Only its training period is learned from.")
    ] = None,
    dumps: Annotated[
        list[Path] | None,
        typer.Option("--dump", metavar="FILE", help="A Wikipedia dump, for the topics' profiles."),
    ] = None,
    positive: Positive = "vital",
    method: Annotated[str, typer.Option(help="The way of grading, as for replay.")] = "default",
    team: Annotated[str, typer.Option(help="The run's first column.")] = "citeworthy",
    out: Out = None,
) -> None:
    """Grade StreamCorpus chunks, and write a run file.

    Example: citeworthy kba run --topics topics.json --judgments training.tsv --out run.tsv corpus/
    """
    from citeworthy.experiments.kba_runs import chunk_files, run_kba

    inputs = [*chunk_files(chunks), topics, *filter(None, [judgments]), *(dumps or ())]
    with reporting() as reporter:
        lines = run_kba(
            topics,
            chunks,
            judgments=judgments,
            dumps=dumps or (),
            positive=positive,
            method=method,
            team=team,
            on_problem=reporter.problem,
            on_progress=reporter.advance,
        )
        pieces = (line.encode() for line in lines)
        write_bytes(_gzipped(pieces) if out and out.suffix == ".gz" else pieces, out, inputs)


@kba.command()
def score(
    run: Annotated[Path, typer.Argument(help="A run file.")],
    judgments: Annotated[Path, typer.Option(metavar="FILE", help="The assessors' judgments.")],
    topics: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score only the topics that count.")
    ] = None,
    positive: Positive = "vital",
    votes: Annotated[
        Literal["lowest", "highest"] | None,
        typer.Option(help="Which assessor's grade stands. Default: highest for 2014, else lowest."),
    ] = None,
    fewest_hits: Annotated[
        int | None,
        typer.Option(min=0, help="Leave out entities with fewer. Default: 4 for 2014, else 0."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Score a run as the track's official scorer does.

    Example: citeworthy kba score run.tsv --judgments after-cutoff.tsv --topics topics.json
    """
    result = score_kba(
        run, judgments, topics=topics, positive=positive, votes=votes, fewest_hits=fewest_hits
    )
    measures = {name: round(value, 6) for name, value in msgspec.structs.asdict(result).items()}
    print_measures(measures, as_json=as_json)
    if not result.macro_f:
        warn(f"note: the run grades none of the judged hits as {positive} or better")


def _gzipped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The official scorer reads only gzip files."""
    packer = zlib.compressobj(wbits=zlib.MAX_WBITS | 16)
    yield from map(packer.compress, pieces)
    yield packer.flush()
