"""polars' parse of a model's file into columns. It builds no model, and checks nothing."""

import sys
from pathlib import Path

import polars as pl

import harness


def main() -> None:
    (path,) = Path(sys.argv[1]).glob("model.*")

    def parse() -> pl.DataFrame:
        if path.suffix == ".tra":
            return pl.read_csv(path, separator=" ", has_header=False, skip_rows=1)
        return pl.read_csv(path)

    def summary(frame: pl.DataFrame) -> list[float]:
        """The number of rows, and the sum of the squares of their probabilities."""
        probabilities = frame.to_series(3).to_numpy()
        return [len(probabilities), probabilities @ probabilities]

    parse()
    harness.serve(parse, summary)


if __name__ == "__main__":
    main()
