"""The size model on Alberta's fires, against LightGBM boosters of as many trees and leaves."""

import sys
import tempfile
from pathlib import Path

import lightgbm
import pandas as pd
from timing import EMBERWATCH, best_seconds, compare, run_command

from emberwatch import load_model
from emberwatch.examples import FIRE_DATE, FIRE_FEATURES, FIRE_TARGET, FIRES_FILE

PEER_COMMAND = """
import sys, lightgbm, pandas
fires, booster = pandas.read_csv(sys.argv[1]), lightgbm.Booster(model_file=sys.argv[2])
inputs = fires[booster.feature_name()]
inputs = inputs.astype(dict.fromkeys(inputs.select_dtypes(exclude="number"), "category"))
fires.assign(size=booster.predict(inputs)).to_csv(sys.stdout)
"""


def main(folder: Path) -> None:
    model_file, booster_file = folder / "size.ember", folder / "booster.txt"
    columns = ["--target", FIRE_TARGET, "--features", ",".join(FIRE_FEATURES), "--date", FIRE_DATE]
    seconds, peak_mb = run_command(EMBERWATCH, "train", "size", FIRES_FILE, *columns, "--until", 2019, "-o", model_file)
    print(f"train size, until 2019: {seconds:.1f} s (target about 30), {peak_mb:.0f} MB")

    model, fires = load_model(model_file), pd.read_csv(FIRES_FILE)
    inputs = fires[list(FIRE_FEATURES)]
    inputs = inputs.astype(dict.fromkeys(inputs.select_dtypes(exclude="number"), "category"))
    examples = lightgbm.Dataset(inputs, fires[FIRE_TARGET].rank())
    booster = lightgbm.train({"objective": "l2", "num_leaves": 16, "verbose": -1}, examples, 800)
    booster.save_model(booster_file)

    ours = best_seconds(lambda: model.predict(fires, drivers=False))
    compare(f"{len(fires):,} fires", ours, "LightGBM", best_seconds(lambda: booster.predict(inputs)))
    ours = best_seconds(lambda: model.predict(fires[:2000]))
    peer = best_seconds(lambda: booster.predict(inputs[:2000], pred_contrib=True), 1, warm_up=False)
    compare("2,000 fires with drivers", ours, "LightGBM's contributions", peer)
    fire = fires.loc[0, [*FIRE_FEATURES, FIRE_DATE]].to_dict()
    ours = best_seconds(lambda: model.predict_one(fire), 50)
    peer = best_seconds(lambda: booster.predict(inputs[:1], pred_contrib=True), 50)
    compare("one fire with drivers", ours, "LightGBM's contributions", peer)
    for count in (10, len(fires)):
        fires[:count].to_csv(folder / "fires.csv", index=False)
        ours, _ = run_command(EMBERWATCH, "size", folder / "fires.csv", "--model", model_file, repeats=2)
        peer, _ = run_command(sys.executable, "-c", PEER_COMMAND, folder / "fires.csv", booster_file)
        compare(f"the command on {count:,} fires, with drivers", ours, "a LightGBM script without them", peer)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
